// Package disk has the questions about paths and files that several packages ask.
package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// RealPath makes path absolute and follows the links in as much of it as exists.
func RealPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// Below returns path relative to folder, and whether it is folder or lies in it.
// It goes by the names alone, and follows no link.
func Below(folder, path string) (name string, inside bool) {
	name, err := filepath.Rel(folder, path)
	return name, err == nil && filepath.IsLocal(name)
}

// ErrNotRegular is OpenRegular's error for a folder, a pipe or a device.
var ErrNotRegular = errors.New("it is not a regular file")

// OpenRegular opens a file that sandboxed code could have made anything. It checks
// the file that it opened rather than the name, and does not wait for the other end of a pipe.
func OpenRegular(root *os.Root, name string, flag int) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, flag|syscall.O_NONBLOCK, 0o644)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, errors.Join(cmp.Or(err, ErrNotRegular), file.Close())
	}
	return file, info, nil
}
