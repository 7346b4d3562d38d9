package staging

import (
	"context"
	"fmt"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/vcs"
)

// longestPath bounds a path in a clause.
const longestPath = 200

// choose includes each fix whose files neither the base nor an earlier fix has changed.
// It returns a single commit for each.
func (b Branch) choose(ctx context.Context, base job.Base, fixes []Fix) (plan Plan, commits []string, err error) {
	claimed := claims{}
	for _, fix := range fixes {
		single, err := b.squash(ctx, fix)
		if err != nil {
			return Plan{}, nil, err
		}
		paths, why, err := b.against(ctx, base, single)
		if err != nil {
			return Plan{}, nil, err
		}
		if earlier, found := claimed.clash(paths); found && why == "" {
			why = fmt.Sprintf("the earlier fix on %s also changes %s", earlier.branch, earlier.shown())
		}
		if why != "" {
			plan.LeftOut = append(plan.LeftOut, LeftOut{Fix: fix, Why: why})
			continue
		}
		claimed.add(fix.Branch, paths)
		plan.Included, commits = append(plan.Included, fix), append(commits, single.Commit)
	}
	return plan, commits, nil
}

// squash makes a revised fix one commit on the base that it was checked against. That commit is never pushed.
func (b Branch) squash(ctx context.Context, fix Fix) (Fix, error) {
	commit, err := b.Mirror.Find(ctx, fix.Commit, fix.Branch)
	if commit == nil {
		return fix, err
	}
	if base, _ := marker.ReadRevision(commit.Message); base != "" {
		fix.Commit, err = b.Mirror.Commit(vcs.NewCommit{Tree: commit.Tree, Parent: base})
	}
	return fix, err
}

// against returns the paths that a fix changes, or why it cannot go on the base.
func (b Branch) against(ctx context.Context, base job.Base, fix Fix) (paths []string, why string, err error) {
	commit, err := b.Mirror.Find(ctx, fix.Commit, fix.Branch)
	switch {
	case err != nil:
		return nil, "", err
	case commit == nil:
		return nil, "the commit that was checked is no longer on " + fix.Branch, nil
	case len(commit.Parents) != 1:
		return nil, "it is not a single commit on " + base.Branch, nil
	}
	if paths, err = b.Mirror.ChangedBetween(commit.Parents[0], fix.Commit); err != nil {
		return nil, "", err
	}
	since, err := b.Mirror.ChangedBetween(commit.Parents[0], base.Commit)
	if err != nil {
		return nil, "", err
	}
	moved := claims{}
	moved.add(base.Branch, since)
	if changed, found := moved.clash(paths); found {
		return nil, fmt.Sprintf("%s has since changed %s", changed.branch, changed.shown()), nil
	}
	return paths, "", nil
}

// claim is a file that a branch has changed.
type claim struct{ branch, file string }

func (c claim) shown() string { return clip.Line(c.file, longestPath) }

// claims has each changed file under its own path, and one for each folder
// above them, under the folder's path and a slash.
type claims map[string]claim

func (c claims) add(branch string, files []string) {
	for _, file := range files {
		c[file] = claim{branch, file}
		for folder := parent(file); folder != ""; folder = parent(folder) {
			c[folder+"/"] = c[file]
		}
	}
}

// clash finds a claim on one of files, on a file where it needs a folder, or on
// a folder where it needs a file.
func (c claims) clash(files []string) (claim, bool) {
	for _, file := range files {
		for name := file; name != ""; name = parent(name) {
			if other, found := c[name]; found {
				return other, true
			}
		}
		if other, found := c[file+"/"]; found {
			return other, true
		}
	}
	return claim{}, false
}

// parent is empty at the top.
func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }
