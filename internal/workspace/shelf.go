package workspace

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"autofixd/internal/run/progress"
	"autofixd/internal/vcs"
)

// Shelf keeps the caches of a root that is about to go. Its folder is laid out as a root.
type Shelf struct {
	Dir string
	// Bytes bounds it and the shelves beside it together.
	Bytes int64
}

// Commit is the base on which the shelf was filled, or empty.
func (s Shelf) Commit() string {
	found, _ := readRecord(s.Dir)
	return found.Base.Commit
}

// Take replaces the shelf's caches with those of the preparation in root, if there is one.
func (s Shelf) Take(root string) error {
	last, _ := readRecord(root)
	if !last.exists() {
		return nil
	}
	home := filepath.Join(s.Dir, preparedDir, homeDir)
	err := removeAll(filepath.Join(s.Dir, preparedDir, recordFile), s.Dir)
	if err == nil {
		err = os.MkdirAll(home, 0o700)
	}
	if err == nil {
		err = moveCaches(allCaches(), filepath.Join(root, preparedDir, homeDir), home)
	}
	if err == nil {
		err = record{Base: last.Base}.write(s.Dir)
	}
	if err == nil {
		err = s.dropOldest()
	}
	return vcs.DiskProblem(err)
}

func (s Shelf) dropOldest() error {
	parent := filepath.Dir(s.Dir)
	entries, err := os.ReadDir(parent)
	filled := func(entry os.DirEntry) int64 { return statusAt(filepath.Join(parent, entry.Name())).changed }
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return cmp.Compare(filled(b), filled(a)) })
	room := s.Bytes
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		room -= sizeOf(dir)
		if room < 0 && err == nil {
			err = removeAll(filepath.Join(dir, preparedDir, recordFile), dir)
		}
	}
	return err
}

// borrowCaches copies those of the first shelf that has any. Whatever fails, setup can do without.
func (p *Prepared) borrowCaches(ctx context.Context) error {
	wanted := allCaches()
	if p.settings.Commands.Setup == "" {
		wanted = buildCaches() // nothing will be downloaded
	}
	for _, shelf := range p.settings.Shelves {
		from := filepath.Join(shelf, preparedDir, homeDir)
		if names := cachesIn(from, slices.Clone(wanted)); len(names) > 0 && p.mayUse(shelf) {
			return copyCaches(ctx, names, from, p.path(currentDir, homeDir))
		}
	}
	return nil
}

func (p *Prepared) mayUse(shelf string) bool {
	found, _ := readRecord(shelf)
	if !found.exists() || !p.settings.OnlyEarlier {
		return found.exists()
	}
	earlier, _ := p.mirror.InHistory(found.Base.Commit, p.base.Commit)
	return earlier
}

func copyCaches(ctx context.Context, names []string, from, to string) error {
	defer progress.Begin(ctx, "copying caches")()
	for _, name := range names {
		target := filepath.Join(to, name)
		if statusAt(target).exists() || !makeOwnFolder(to, path.Dir(name)) {
			continue
		}
		// A run that is going may take its cache away meanwhile.
		if Borrow(ctx, filepath.Join(from, name), target, nil) != nil {
			if err := removeAll(target); err != nil {
				return err
			}
		}
	}
	return nil
}
