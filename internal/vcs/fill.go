package vcs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autofixd/internal/job"
)

// Fill writes the base's files into the empty folder dir, exactly as they are
// stored, with the submodules that were fetched, and gives it a throwaway .git.
func (m *Mirror) Fill(ctx context.Context, dir string, base job.Base) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, own, err := m.filesOf(base.Commit)
	if err != nil {
		return err
	}
	files, submodules, err := m.withSubmodules(own)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return DiskProblem(err)
	}
	defer root.Close()
	filled, err := m.writeAll(ctx, root, files)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return DiskProblem(err)
	}
	return DiskProblem(errors.Join(m.writeDotGit(root, base, own, filled), m.writeSubmoduleGits(root, submodules, filled)))
}

// Apply makes the files in dir what a change made them, whatever is in their way.
func (m *Mirror) Apply(dir string, files []job.FileChange) error {
	for _, file := range files {
		if !safePath(file.Path) {
			return unsafePath(file.Path)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return DiskProblem(err)
	}
	defer root.Close()
	// Deletions come first, as one may make room for a file or a folder.
	for _, file := range files {
		if file.Deleted() {
			if err := remove(root, file.Path); err != nil {
				return DiskProblem(err)
			}
		}
	}
	for _, file := range files {
		if file.Deleted() || filemode.FileMode(file.After.Mode) == filemode.Submodule {
			continue
		}
		if err := makeFolders(root, path.Dir(file.Path)); err != nil {
			return DiskProblem(err)
		}
		if err := root.RemoveAll(file.Path); err != nil {
			return DiskProblem(err)
		}
		if _, err := m.objects().write(root, file.Path, entry{filemode.FileMode(file.After.Mode), parseHash(file.After.Blob)}); err != nil {
			return DiskProblem(err)
		}
	}
	return nil
}

// write creates a path that does not exist yet.
func (s stores) write(root *os.Root, name string, file entry) (size int64, err error) {
	permissions := os.FileMode(0o644)
	switch file.mode {
	case filemode.Submodule:
		return 0, makeFolders(root, name)
	case filemode.Symlink:
		target, err := s.readBlob(name, file.hash)
		if err != nil {
			return 0, err
		}
		return int64(len(target)), root.Symlink(string(target), name)
	case filemode.Executable:
		permissions = 0o755
	case filemode.Regular:
	default:
		return 0, fmt.Errorf("%s has the unknown mode %s", name, file.mode)
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return 0, err
	}
	size, err = s.copyBlob(out, file.hash)
	return size, errors.Join(err, out.Close())
}

// makeFolders makes each part of dir a real folder, in place of any file or link.
func makeFolders(root *os.Root, dir string) error {
	if dir == "." {
		return nil
	}
	if err := makeFolders(root, path.Dir(dir)); err != nil {
		return err
	}
	if info, err := root.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	_ = root.Remove(dir)
	return root.Mkdir(dir, 0o755)
}

// remove deletes a file and, as git does, the folders that this leaves empty.
// It deletes nothing behind a link.
func remove(root *os.Root, name string) error {
	parts := strings.Split(name, "/")
	for i := 1; i < len(parts); i++ {
		if info, err := root.Lstat(path.Join(parts[:i]...)); err != nil || !info.IsDir() {
			return nil
		}
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}
