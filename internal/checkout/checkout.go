// Package checkout reads a user's own git checkout as it is on disk, and never
// writes to it. It runs git, which alone knows every layout and ignore rule.
package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/disk"
	"autofixd/internal/job"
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
		return nil, &job.Problem{Kind: job.Misconfigured, Cause: "there is no folder " + dir, Remedy: "Give --repo the path of a git checkout."}
	}
	inDir := newGit(dir, environ)
	root, err := inDir.line(ctx, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, &job.Problem{Kind: job.Misconfigured, Cause: "git is not on PATH", Remedy: "Install it: it tells which files belong to the checkout."}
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
	if c.gitDir = disk.RealPath(c.gitDir); filepath.Base(c.gitDir) == ".git" {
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

// IsOf reports whether repo, a URL or an absolute path, is this checkout or one of its remotes.
func (c *Checkout) IsOf(ctx context.Context, repo string) bool {
	known := []string{c.Root, c.Main, c.gitDir}
	// It fails where there is no remote.
	remotes, _ := c.git.fields(ctx, "config", "-z", "--get-regexp", `^remote\..*\.url$`)
	for _, remote := range remotes {
		_, url, _ := strings.Cut(remote, "\n")
		known = append(known, url)
	}
	return slices.ContainsFunc(known, func(url string) bool { return identity(url) == identity(repo) })
}

// address takes the host and the path from a URL, or from git@host:path.
var address = regexp.MustCompile(`^(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/@]*@)?([^/:]+):/?)(.*?)(?:\.git)?/?$`)

// identity is the same for every address of one repository.
func identity(repo string) string {
	repo = strings.TrimPrefix(repo, "file://")
	if match := address.FindStringSubmatch(repo); match != nil {
		return strings.ToLower(cmp.Or(match[1], match[2]) + "/" + match[3])
	}
	return disk.RealPath(repo)
}
