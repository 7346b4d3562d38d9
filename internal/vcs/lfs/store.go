package lfs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// ErrWrongContent means that what arrived is not what the pointer describes.
var ErrWrongContent = errors.New("the content has another size or checksum than its pointer")

// Store is a folder of objects, laid out as git-lfs does.
type Store string

// StoreIn returns the store of a git folder.
func StoreIn(gitDir string) Store { return Store(filepath.Join(gitDir, "lfs", "objects")) }

// Path is where the store has an object, or would have it.
func (s Store) Path(p Pointer) string { return filepath.Join(string(s), p.OID[:2], p.OID[2:4], p.OID) }

// Has is false for an object that a crash cut short.
func (s Store) Has(p Pointer) bool {
	info, err := os.Stat(s.Path(p))
	return err == nil && info.Mode().IsRegular() && info.Size() == p.Size
}

// Put takes content only if it is the pointer's, and reads no more than a byte past that.
func (s Store) Put(p Pointer, content io.Reader) error {
	path := s.Path(p)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(draft, sum), io.LimitReader(content, p.Size+1))
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	if size != p.Size || hex.EncodeToString(sum.Sum(nil)) != p.OID {
		return ErrWrongContent
	}
	return os.Rename(draft.Name(), path)
}

// Take copies an object from another store.
func (s Store) Take(p Pointer, from Store) error {
	content, err := os.Open(from.Path(p))
	if err != nil {
		return err
	}
	defer content.Close()
	return s.Put(p, content)
}

// Add takes in the file at path, and returns its pointer.
func (s Store) Add(path string) (Pointer, error) {
	file, err := os.Open(path)
	if err != nil {
		return Pointer{}, err
	}
	defer file.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	if err != nil {
		return Pointer{}, err
	}
	p := Pointer{OID: hex.EncodeToString(sum.Sum(nil)), Size: size}
	return p, s.Put(p, io.NewSectionReader(file, 0, size))
}
