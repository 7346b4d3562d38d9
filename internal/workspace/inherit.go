package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// sourceFile is one that cannot take a dependency away. After a change to any other, what
// is still installed could let a test pass here that fails in a new clone.
var sourceFile = regexp.MustCompile(`\.(?:[cm]?[jt]sx?|vue|svelte|astro|pyi?|go|rs|rb|erb|php|java|kt|scala|cs|exs?|` +
	`[ch](?:pp)?|html?|s?css|mdx?|rst|svg|png|jpe?g|po|snap)$`)

func (p *Prepared) sourceChangedSince(last record) (changed []string, onlySource bool) {
	if !last.exists() || p.settings.Commands.Setup == "" {
		return nil, false
	}
	changed, err := p.mirror.ChangedBetween(last.Base.Commit, p.base.Commit)
	// After a rewritten history, what was built from the old one must go with it.
	follows, _ := p.mirror.InHistory(last.Base.Commit, p.base.Commit)
	return changed, err == nil && follows && len(changed) > 0 && !slices.ContainsFunc(changed, func(file string) bool {
		return !sourceFile.MatchString(file) || path.Base(file) == "setup.py"
	})
}

// inheritInstalled moves the last preparation's home and installed packages into the coming one. What
// setup built from the source stays behind, since it could hold a file that the source no longer has.
func (p *Prepared) inheritInstalled(last record, changed []string) error {
	if err := p.trimCaches(last); err != nil {
		return err
	}
	gone := map[string]bool{}
	for _, file := range changed {
		for name := file; name != "."; name = path.Dir(name) {
			gone[p.path(preparedDir, repoDir, name)] = true
		}
	}
	wanted := func(path string) bool { return !gone[path] && outlivesSource(path) }
	return errors.Join(moveMissing(p.path(preparedDir, repoDir), p.path(currentDir, repoDir), wanted),
		moveMissing(p.path(preparedDir, homeDir), p.path(currentDir, homeDir), func(string) bool { return true }))
}

func outlivesSource(path string) bool {
	name := filepath.Base(path)
	_, notVirtualEnvironment := os.Lstat(filepath.Join(path, "pyvenv.cfg"))
	return name == "node_modules" || name == "vendor" || notVirtualEnvironment == nil ||
		slices.Contains(lintCaches(), name) && standsAlone(path)
}

// moveMissing moves what is wanted of all that one folder has and the other lacks.
func moveMissing(from, to string, wanted func(path string) bool) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		info, absent := os.Lstat(target)
		switch {
		case err != nil:
			return err
		case absent != nil && wanted(source):
			err = os.Rename(source, target)
		case absent == nil && info.IsDir() && entry.IsDir() && !strings.EqualFold(entry.Name(), ".git"):
			err = moveMissing(source, target, wanted)
		}
	}
	return err
}

// inheritCaches gives the coming setup those of the last preparation, or else those of a shelf.
func (p *Prepared) inheritCaches(ctx context.Context, last record) error {
	if !last.exists() {
		return p.borrowCaches(ctx)
	}
	if err := p.trimCaches(last); err != nil {
		return err
	}
	return moveCaches(allCaches(), p.path(preparedDir, homeDir), p.path(currentDir, homeDir))
}
