package fixer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// editablePath returns name relative to root, unless a file tool must not touch it.
func editablePath(root *os.Root, name string) (string, error) {
	if name == "" {
		return "", errors.New("path is missing")
	}
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(root.Name(), name)
	}
	if !filepath.IsLocal(name) {
		return "", errors.New("it is outside the repository")
	}
	var walked string
	for part := range strings.SplitSeq(filepath.Clean(name), string(filepath.Separator)) {
		if strings.EqualFold(part, ".git") {
			return "", errors.New(".git is not yours to change; a program commits your work")
		}
		walked = filepath.Join(walked, part)
		if info, err := root.Lstat(walked); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", fmt.Errorf("%s is a link; give the path of the file itself", walked)
		}
	}
	return walked, nil
}
