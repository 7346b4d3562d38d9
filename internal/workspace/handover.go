package workspace

import (
	"context"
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
func HandOver(ctx context.Context, mirror *vcs.Mirror, root string, files []job.FileChange) (dir string, err error) {
	p := &Prepared{settings: Settings{Root: root}}
	if p.record, err = readRecord(root); err != nil {
		return "", vcs.DiskProblem(err)
	}
	p.settings.Mode = p.record.Mode
	if p.clone, err = mirror.FetchClone(ctx, p.record.Base, vcs.CloneOptions{SkipLFS: true}); err != nil {
		return "", err
	}
	if err := removeAll(p.path(currentDir), p.path(usedDir), p.path(preparedDir, homeDir, ".cache")); err != nil {
		return "", vcs.DiskProblem(err)
	}
	if err := os.Rename(p.path(preparedDir), p.path(currentDir)); err != nil {
		return "", vcs.DiskProblem(err)
	}
	return PlaceIn(root).Repo, p.apply(ctx, files)
}
