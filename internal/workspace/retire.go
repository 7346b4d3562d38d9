package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// MirrorFolder is the mirror's name in a project's Root.
const MirrorFolder = "mirror.git"

// Remove deletes a work folder, or one project's part of it.
func Remove(dir string) error { return removeAll(dir) }

// RemoveOthers deletes the Root of every project in workDir but the named ones.
// A folder with no mirror in it is not ours, and stays.
func RemoveOthers(workDir string, projects []string) error {
	mirrors, err := fs.Glob(os.DirFS(workDir), "*/"+MirrorFolder)
	if err != nil {
		return err
	}
	for _, mirror := range mirrors {
		if name := filepath.Dir(mirror); !slices.Contains(projects, name) {
			if err := Remove(filepath.Join(workDir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
