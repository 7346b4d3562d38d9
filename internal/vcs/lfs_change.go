package vcs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/job"
	"autofixd/internal/system/disk"
	"autofixd/internal/system/remote"
	"autofixd/internal/vcs/lfs"
)

// As with git's objects, boxes can read what was fetched and not what was staged.
func (m *Mirror) fetchedLFS() lfs.Store { return lfs.StoreIn(m.dir) }
func (m *Mirror) stagedLFS() lfs.Store  { return lfs.StoreIn(m.stagedDir()) }

// lfsStoreOf is empty if the mirror lacks the content.
func (m *Mirror) lfsStoreOf(pointer lfs.Pointer) lfs.Store {
	for _, store := range []lfs.Store{m.stagedLFS(), m.fetchedLFS()} {
		if store.Has(pointer) {
			return store
		}
	}
	return ""
}

// stagedPointers finds the pointers among objects whose content a change brought.
func (m *Mirror) stagedPointers(objects []plumbing.EncodedObject) []lfs.Pointer {
	var pointers []lfs.Pointer
	for _, each := range objects {
		if pointer, ok := pointerIn(each); ok && m.stagedLFS().Has(pointer) {
			pointers = append(pointers, pointer)
		}
	}
	return pointers
}

func pointerIn(object plumbing.EncodedObject) (lfs.Pointer, bool) {
	var content bytes.Buffer
	small := object.Type() == plumbing.BlobObject && object.Size() <= lfs.MaxPointerSize
	if !small || copyContent(&content, object) != nil {
		return lfs.Pointer{}, false
	}
	return lfs.Parse(content.Bytes())
}

// exportLFS returns the content behind a change's pointers as blobs, so that one pack holds all of it.
func (m *Mirror) exportLFS(objects []plumbing.EncodedObject) ([]plumbing.EncodedObject, error) {
	var blobs []plumbing.EncodedObject
	for _, pointer := range m.stagedPointers(objects) {
		content, err := os.ReadFile(m.stagedLFS().Path(pointer))
		if err != nil {
			return nil, DiskProblem(err)
		}
		blobs = append(blobs, newBlob(content))
	}
	return blobs, nil
}

// importLFS undoes exportLFS.
func (m *Mirror) importLFS(objects map[plumbing.Hash]plumbing.EncodedObject) error {
	pointers := map[lfs.Pointer]bool{}
	for _, each := range objects {
		if pointer, ok := pointerIn(each); ok {
			pointers[pointer] = true
		}
	}
	for _, each := range objects {
		var content bytes.Buffer
		if err := copyContent(&content, each); err != nil {
			return err
		}
		if pointer := lfs.PointerTo(content.Bytes()); pointers[pointer] {
			if err := m.stagedLFS().Put(pointer, &content); err != nil {
				return DiskProblem(err)
			}
		}
	}
	return nil
}

// uploadLFS comes before a push, so that no branch ever points at content that the server lacks.
func (m *Mirror) uploadLFS(ctx context.Context, commit string, objects []plumbing.EncodedObject) error {
	pointers := m.stagedPointers(objects)
	if len(pointers) == 0 {
		return nil
	}
	m.mu.Lock()
	_, files, err := m.filesOf(commit)
	settings := m.objects().lfsConfig(files[".lfsconfig"])
	m.mu.Unlock()
	if err != nil {
		return err
	}
	once := remote.Policy{Tries: 1} // the whole push is tried again
	err = m.origin.lfsServer(settings.url, once).Upload(ctx, pointers, m.stagedLFS())
	if err == nil {
		return nil
	}
	cause, remedy := explain(err)
	return &job.Problem{Kind: job.KindOf(err), Err: err, Remedy: remedy,
		Cause: fmt.Sprintf("the change has files for Git LFS, and they cannot be uploaded: %s", cause)}
}

// expandPointer puts the content in place of a pointer that git has just written.
func expandPointer(root *os.Root, name, contentPath string) error {
	content, err := os.Open(contentPath)
	if err != nil {
		return err
	}
	defer content.Close()
	file, _, err := disk.OpenRegular(root, name, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
