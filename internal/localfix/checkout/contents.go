package checkout

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/run/progress"
)

// Rules say what is not part of a copy. Apart from Never, none of them takes
// away a committed file that holds no secret.
type Rules struct {
	// Never lists files, and Private files and folders. The paths are absolute.
	Never, Private []string
	// HoldsSecret judges the text of a committed .env file.
	HoldsSecret func(text string) bool
	// IsInstalled recognises a folder of dependencies by its absolute path.
	IsInstalled func(dir string) bool
}

// Contents is what a checkout has. The paths are relative to its root, in order.
type Contents struct {
	// Files are the tracked and the untracked files and links, less the ignored ones.
	Files []string
	// Installed are the folders of dependencies, ignored or not. Files has nothing of them.
	Installed []string
}

// IsEnvFile reports whether a file or folder of this name is taken to hold secrets.
func IsEnvFile(name string) bool { return strings.HasPrefix(name, ".env") }

// List reads the checkout, with the submodules that are checked out as plain folders.
func (c *Checkout) List(ctx context.Context, rules Rules) (Contents, error) {
	l := &listing{checkout: c, rules: rules, never: c.names(rules.Never), private: c.names(rules.Private),
		committed: map[string]bool{}, folders: map[string]folderKind{".": plainFolder}}
	if err := l.addRepository(ctx, "."); err != nil {
		return Contents{}, err
	}
	slices.Sort(l.files)
	// A file with a merge conflict is listed once for each side.
	return Contents{Files: slices.Compact(l.files), Installed: l.installed()}, nil
}

// names has those of paths that lie in the checkout: each as it is written, and where it leads.
func (c *Checkout) names(paths []string) map[string]bool {
	names := map[string]bool{}
	for _, each := range paths {
		if name, inside := c.relative(each); inside {
			names[name] = true
		}
		if dir, inside := c.relative(filepath.Dir(each)); inside {
			names[path.Join(dir, filepath.Base(each))] = true
		}
	}
	return names
}

type listing struct {
	checkout       *Checkout
	rules          Rules
	never, private map[string]bool
	// committed has HEAD's files and their folders. The index does not count, since
	// `git add .` takes in a .env that nobody meant to commit.
	committed map[string]bool
	folders   map[string]folderKind
	files     []string
}

type folderKind int

const (
	plainFolder folderKind = iota
	privateFolder
	closedFolder // gone, now a link, or full of dependencies
)

func (l *listing) path(name string) string { return filepath.Join(l.checkout.Root, name) }

func (l *listing) addRepository(ctx context.Context, dir string) error {
	git := l.checkout.git.in(l.path(dir))
	if err := l.noteCommitted(ctx, git, dir); err != nil {
		return err
	}
	names, err := git.fields(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for _, listed := range names {
		name := path.Join(dir, listed)
		if !l.wanted(name) {
			continue
		}
		switch info, err := os.Lstat(l.path(name)); {
		case err != nil: // deleted, or outside a sparse checkout
		case strings.HasSuffix(listed, "/"):
			progress.Recordf(ctx, progress.Info,
				"%s is a repository of its own and no submodule, so it is not copied", name)
		case info.IsDir():
			if _, err := os.Lstat(l.path(name + "/.git")); err != nil {
				continue
			}
			if err := l.addRepository(ctx, name); err != nil {
				return err
			}
		case info.Mode().Type()&^fs.ModeSymlink == 0:
			l.files = append(l.files, name)
		}
	}
	return nil
}

func (l *listing) noteCommitted(ctx context.Context, git git, dir string) error {
	if git.head(ctx) == "" {
		return nil
	}
	names, err := git.fields(ctx, "ls-tree", "-z", "-r", "-t", "--name-only", "HEAD")
	for _, name := range names {
		l.committed[path.Join(dir, name)] = true
	}
	return err
}

func (l *listing) wanted(name string) bool {
	within := l.folder(path.Dir(name))
	switch {
	case within == closedFolder || l.never[name]:
		return false
	case !l.committed[name]:
		return within == plainFolder && !l.isPrivate(name) && !l.isInstalled(name)
	case l.isPrivate(name):
		text, _ := os.ReadFile(l.path(name))
		return !l.rules.HoldsSecret(string(text))
	}
	return true
}

func (l *listing) isPrivate(name string) bool { return l.private[name] || IsEnvFile(path.Base(name)) }

func (l *listing) isInstalled(name string) bool {
	return !l.committed[name] && l.rules.IsInstalled(l.path(name))
}

func (l *listing) folder(dir string) folderKind {
	kind, known := l.folders[dir]
	if known {
		return kind
	}
	kind = l.folder(path.Dir(dir))
	if info, err := os.Lstat(l.path(dir)); kind == closedFolder || err != nil || !info.IsDir() || l.isInstalled(dir) {
		kind = closedFolder
	} else if l.isPrivate(dir) {
		kind = privateFolder
	}
	l.folders[dir] = kind
	return kind
}

// installed looks beside the project's own files, and so never walks an ignored folder.
func (l *listing) installed() []string {
	var found []string
	for _, dir := range slices.Sorted(maps.Keys(l.folders)) {
		if l.folders[dir] != plainFolder {
			continue
		}
		entries, _ := os.ReadDir(l.path(dir))
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); !entry.Type().IsRegular() && l.isInstalled(name) {
				found = append(found, name)
			}
		}
	}
	return found
}
