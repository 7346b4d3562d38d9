package workspace

import (
	"os"
	"path/filepath"

	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// Place is the fixed path at which commands find every copy.
type Place struct{ Repo, Home string }

// PlaceIn returns the fixed path of an absolute Root.
func PlaceIn(root string) Place {
	return Place{Repo: filepath.Join(root, currentDir, repoDir), Home: filepath.Join(root, currentDir, homeDir)}
}

// HandOver ends the use of the preparation in root, and leaves it with files
// applied at the fixed path, for a person. It is not the fixer's own copy, whose
// .git could hold hooks.
func HandOver(mirror *vcs.Mirror, root string, files []job.FileChange) (dir string, err error) {
	current, place := filepath.Join(root, currentDir), PlaceIn(root)
	if err := removeAll(current, filepath.Join(root, preparedDir, homeDir, ".cache")); err != nil {
		return "", vcs.DiskProblem(err)
	}
	if err := os.Rename(filepath.Join(root, preparedDir), current); err != nil {
		return "", vcs.DiskProblem(err)
	}
	return place.Repo, mirror.Apply(place.Repo, files)
}
