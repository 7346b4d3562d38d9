package vcs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"autofixd/internal/job"
	"autofixd/internal/vcs/lfs"
)

// stores reads each object from the first store that has it.
type stores []*filesystem.Storage

// objects is everything in the mirror. The caller holds the lock.
func (m *Mirror) objects() stores { return stores{m.fetched, m.staged} }

// openForMany returns stores for one goroutine, which keep their packs open
// until close. The mirror's own open a pack anew for each object.
func (m *Mirror) openForMany() (many stores) {
	for _, dir := range []string{m.dir, m.stagedDir()} {
		many = append(many, filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(8*cache.MiByte),
			filesystem.Options{LargeObjectThreshold: maxFileSize, KeepDescriptors: true}))
	}
	return many
}

func (s stores) close() {
	for _, store := range s {
		_ = store.Close()
	}
}

func (s stores) get(kind plumbing.ObjectType, hash plumbing.Hash) (found plumbing.EncodedObject, err error) {
	for _, store := range s {
		found, err = store.EncodedObject(kind, hash)
		if !errors.Is(err, plumbing.ErrObjectNotFound) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read git object %s: %w", hash, err)
	}
	return found, nil
}

func (s stores) commit(hash string) (*object.Commit, error) {
	encoded, err := s.get(plumbing.CommitObject, parseHash(hash))
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, noSuchCommit(hash)
	} else if err != nil {
		return nil, err
	}
	return object.DecodeCommit(s[0], encoded)
}

// blobSize does not read the blob.
func (s stores) blobSize(hash plumbing.Hash) (size int64, err error) {
	for _, store := range s {
		size, err = store.EncodedObjectSize(hash)
		if !errors.Is(err, plumbing.ErrObjectNotFound) {
			break
		}
	}
	if err != nil {
		return 0, fmt.Errorf("read git object %s: %w", hash, err)
	}
	return size, nil
}

func (s stores) copyBlob(to io.Writer, hash plumbing.Hash) (size int64, err error) {
	blob, err := s.get(plumbing.BlobObject, hash)
	if err != nil {
		return 0, err
	}
	return blob.Size(), copyContent(to, blob)
}

// load returns an object that can be read without the mirror's lock.
func (s stores) load(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	stored, err := s.get(plumbing.AnyObject, hash)
	if err != nil {
		return nil, err
	}
	loaded := &plumbing.MemoryObject{}
	loaded.SetType(stored.Type())
	return loaded, copyContent(loaded, stored)
}

func copyContent(to io.Writer, from plumbing.EncodedObject) error {
	reader, err := from.Reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	// io.Copy would make a buffer of 32 KiB for each small file.
	_, err = io.CopyBuffer(struct{ io.Writer }{to}, reader, make([]byte, min(max(from.Size(), 1), 32<<10)))
	return err
}

// readBlob calls the blob name if it is too large.
func (s stores) readBlob(name string, hash plumbing.Hash) ([]byte, error) {
	size, err := s.blobSize(hash)
	if err != nil {
		return nil, err
	}
	if size > maxFileSize {
		return nil, fileTooLarge(name)
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = s.copyBlob(content, hash)
	return content.Bytes(), err
}

// ReadBlob returns one version of a file, fetched or staged. Past the limit on
// a file's size it fails with TooLarge. In place of an LFS pointer it returns the
// content, if the mirror has that, so that the checks see what will be pushed.
func (m *Mirror) ReadBlob(hash string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	content, err := m.objects().readBlob(hash, parseHash(hash))
	if pointer, ok := lfs.Parse(content); ok && pointer.Size <= maxFileSize && m.lfsStoreOf(pointer) != "" {
		content, err = os.ReadFile(m.lfsStoreOf(pointer).Path(pointer))
		return content, DiskProblem(err)
	}
	return content, err
}

// put stages an object. It replaces an earlier copy, which a crash may have cut short.
func (m *Mirror) put(encoded plumbing.EncodedObject) (plumbing.Hash, error) {
	name := encoded.Hash().String()
	_ = os.Remove(filepath.Join(m.stagedDir(), "objects", name[:2], name[2:]))
	hash, err := m.staged.SetEncodedObject(encoded)
	return hash, DiskProblem(err)
}

func newBlob(content []byte) plumbing.EncodedObject {
	blob := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	_, _ = blob.Write(content)
	return blob
}

func (m *Mirror) putObject(value object.Object) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := value.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return m.put(encoded)
}

// parseHash turns anything but a full hash into the zero hash, which names no object.
func parseHash(text string) plumbing.Hash {
	if !plumbing.IsHash(text) {
		return plumbing.ZeroHash
	}
	return plumbing.NewHash(text)
}

const afterRewrite = "If the base branch's history was rewritten, run the fix again with --force."

func noSuchCommit(hash string) error {
	return &job.Problem{Err: plumbing.ErrObjectNotFound,
		Cause:  fmt.Sprintf("commit %q is not in the base branch's history", hash),
		Remedy: afterRewrite}
}
