package workspace

import (
	"maps"
	"os"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/vcs/lfs"
)

// Missing lists what a developer's clone has and the copies lack. What setup has fetched by itself is not missing.
func (p *Prepared) Missing() []job.Missing {
	pointers := maps.Clone(p.record.Pointers)
	maps.DeleteFunc(pointers, func(name string, pointer lfs.Pointer) bool {
		info, err := os.Lstat(p.path(preparedDir, repoDir, name))
		return err == nil && info.Size() == pointer.Size && len(p.record.Byproducts.Rewritten[name]) > 0
	})
	return slices.DeleteFunc(p.clone.Missing(pointers), func(missing job.Missing) bool {
		inside, _ := os.ReadDir(p.path(preparedDir, repoDir, missing.Paths[0]))
		return len(inside) > 0
	})
}
