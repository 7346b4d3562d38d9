package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
)

// removeAll is os.RemoveAll for each path in turn, that also removes read-only
// folders, of which Go's module cache is made.
func removeAll(paths ...string) error {
	for _, path := range paths {
		if os.RemoveAll(path) == nil {
			continue
		}
		if parent, err := os.OpenRoot(filepath.Dir(path)); err == nil && isFolder(path) {
			unlock(parent, filepath.Base(path))
			_ = parent.Close()
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// unlock makes a folder and those below it writable, as far as it can.
func unlock(parent *os.Root, name string) {
	_ = parent.Chmod(name, 0o700)
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer folder.Close()
	entries, _ := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() {
			unlock(folder, entry.Name())
		}
	}
}
