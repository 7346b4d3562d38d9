package checkout

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Tracked is the checkout as a clone would have it: an untracked file cannot be opened.
func (c *Checkout) Tracked(ctx context.Context) (fs.FS, error) {
	names, err := c.git.fields(ctx, "ls-files", "-z")
	slices.Sort(names)
	return trackedFiles{os.DirFS(c.Root), names}, err
}

type trackedFiles struct {
	disk  fs.FS
	names []string
}

func (t trackedFiles) Open(name string) (fs.File, error) {
	if _, tracked := slices.BinarySearch(t.names, name); !tracked {
		if info, err := fs.Stat(t.disk, name); err != nil || !info.IsDir() {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
	}
	return t.disk.Open(name)
}

// Tracks reports whether the file at path is in git's index.
func (c *Checkout) Tracks(ctx context.Context, path string) bool {
	name, inside := c.relative(path)
	_, err := c.git.line(ctx, "ls-files", "--error-unmatch", "--", ":(literal)"+name)
	return inside && err == nil
}

// Exposes returns the name under which `git add` would take path, which need not
// exist. It is empty for a path that is ignored or outside the checkout.
func (c *Checkout) Exposes(ctx context.Context, path string) string {
	name, inside := c.relative(path)
	if _, err := c.git.line(ctx, "check-ignore", "--quiet", "--", "./"+name); err == nil || !inside {
		return ""
	}
	return filepath.ToSlash(name)
}

// ExcludeFile holds the ignore rules that are this clone's alone.
func (c *Checkout) ExcludeFile() string { return filepath.Join(c.gitDir, "info", "exclude") }
