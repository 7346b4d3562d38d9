package vcs

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// FS is Files as a file system.
func (t *Tree) FS() fs.FS { return treeFS{t, t.Files()} }

type treeFS struct {
	tree  *Tree
	files []string
}

func (f treeFS) Open(name string) (fs.File, error) {
	if _, err := f.ReadDir(name); err == nil {
		return treeFile{bytes.NewReader(nil), path.Base(name), fs.ModeDir}, nil
	}
	content, err := f.tree.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return treeFile{bytes.NewReader(content), path.Base(name), 0}, nil
}

// ReadDir reads no file, and so its entries have no size.
func (f treeFS) ReadDir(dir string) (entries []fs.DirEntry, _ error) {
	prefix := strings.TrimPrefix(dir+"/", "./")
	first, _ := slices.BinarySearch(f.files, prefix)
	for _, file := range f.files[first:] {
		rest, inside := strings.CutPrefix(file, prefix)
		if !inside {
			break
		}
		entry := treeFile{bytes.NewReader(nil), rest, 0}
		if name, _, isFolder := strings.Cut(rest, "/"); isFolder {
			entry.name, entry.mode = name, fs.ModeDir
		}
		if len(entries) == 0 || entries[len(entries)-1].Name() != entry.name {
			entries = append(entries, fs.FileInfoToDirEntry(entry))
		}
	}
	if len(entries) == 0 && dir != "." {
		return nil, &fs.PathError{Op: "readdir", Path: dir, Err: fs.ErrNotExist}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// treeFile is an fs.File, and its own fs.FileInfo.
type treeFile struct {
	*bytes.Reader
	name string
	mode fs.FileMode
}

func (f treeFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f treeFile) Close() error               { return nil }
func (f treeFile) Name() string               { return f.name }
func (f treeFile) Mode() fs.FileMode          { return f.mode | 0o444 }
func (f treeFile) ModTime() time.Time         { return time.Time{} }
func (f treeFile) IsDir() bool                { return f.mode.IsDir() }
func (f treeFile) Sys() any                   { return nil }
