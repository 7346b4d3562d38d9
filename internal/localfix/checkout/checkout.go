// Package checkout reads a user's own git checkout as it is on disk, and never
// writes to it. It runs git, which alone knows every layout and ignore rule.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"autofixd/internal/job"
	"autofixd/internal/system/disk"
)

// Checkout is a work tree. Its paths have no links in them.
type Checkout struct {
	Root string
	// Dir is the folder that was asked for, relative to Root; "." for Root itself.
	Dir string
	// Main is the root of the main work tree. It is Root unless this one is linked.
	Main string

	git    git
	gitDir string
}

// Open finds the checkout that dir lies in. environ is for git.
func Open(ctx context.Context, dir string, environ []string) (*Checkout, error) {
	dir = disk.RealPath(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, &job.Problem{
			Kind: job.Misconfigured, Cause: "there is no folder " + dir,
			Remedy: "Give --repo the path of a git checkout.",
		}
	}
	inDir := newGit(dir, environ)
	root, err := inDir.line(ctx, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, &job.Problem{
			Kind: job.Misconfigured, Cause: "git is not on PATH",
			Remedy: "Install it: it tells which files belong to the checkout.",
		}
	} else if err != nil {
		return nil, &job.Problem{Kind: job.Misconfigured, Err: err,
			Cause:  fmt.Sprintf("%s is not a git checkout that can be read (%v)", dir, err),
			Remedy: "Name one with --repo, or run `git init` there; no commit is needed."}
	}
	c := &Checkout{Root: root, Main: root, git: inDir.in(root)}
	if c.gitDir, err = c.git.line(ctx, "rev-parse", "--git-common-dir"); err != nil {
		return nil, err
	}
	if !filepath.IsAbs(c.gitDir) {
		c.gitDir = filepath.Join(root, c.gitDir)
	}
	c.gitDir = disk.RealPath(c.gitDir)
	if filepath.Base(c.gitDir) == ".git" {
		c.Main = filepath.Dir(c.gitDir)
	}
	c.Dir, err = filepath.Rel(root, dir)
	return c, err
}

// Holds reports whether path, which need not exist, lies in the checkout.
func (c *Checkout) Holds(path string) bool {
	_, inside := c.relative(path)
	return inside
}

func (c *Checkout) relative(path string) (name string, inside bool) {
	return disk.Below(c.Root, disk.RealPath(path))
}
