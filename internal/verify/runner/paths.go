package runner

import (
	"net/url"
	"path/filepath"
	"strings"

	"autofixd/internal/job"
)

// Relative rewrites a workspace's paths to start at the repository's root. Output
// goes into merge requests, whose readers have the repository somewhere else.
func Relative(workspace job.Workspace) *strings.Replacer {
	var pairs []string
	// At one place in a text the first pair that matches wins, so longer paths go first.
	replace := func(dir, inside, itself string) {
		resolved, _ := filepath.EvalSymlinks(dir)
		for _, dir := range []string{resolved, dir} {
			if len(dir) > 1 {
				address := (&url.URL{Scheme: "file", Path: dir}).String()
				pairs = append(pairs, address+"/", inside, "file://"+dir+"/", inside, dir+"/", inside, dir, itself)
			}
		}
	}
	replace(workspace.Dir, "", ".")
	replace(workspace.Temp, "$TMPDIR/", "$TMPDIR")
	// The sandbox's home, with its module caches, is beside the repository.
	replace(filepath.Dir(workspace.Dir), "../", "..")
	return strings.NewReplacer(pairs...)
}
