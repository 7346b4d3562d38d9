package vcs

import (
	"os"
	"path"
	"strings"
)

// inFolder keeps use inside a folder that commands have written.
func inFolder(dir string, use func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return DiskProblem(err)
	}
	defer root.Close()
	return DiskProblem(use(root))
}

// makeRoom removes whatever is in the way of a new file.
func makeRoom(root *os.Root, name string) error {
	if err := makeFolders(root, path.Dir(name)); err != nil {
		return err
	}
	return root.RemoveAll(name)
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
