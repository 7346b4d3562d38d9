package vcs

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"

	"autofixd/internal/job"
)

// Byproducts is what a project's own commands do to its files, apart from
// ignored ones. Stage leaves it out of a change. Its fields are exported for gob.
type Byproducts struct {
	// Created has the modification time of each untracked file, in nanoseconds.
	Created map[string]int64
	// Folders are the outermost ones that hold created files and no tracked one.
	// All that appears in them is a byproduct, whatever its name.
	Folders map[string]bool
	// Rewritten has each state that the commands left a tracked file in. In any
	// other state it holds someone's edit.
	Rewritten map[string][]FileState
}

// FileState is a tracked file as a command left it. It is zero for a deleted file.
type FileState struct {
	Version job.FileVersion
	Size    int64
}

// Snapshot records how dir, which only the project's own commands have
// touched, differs from the commit that it was filled from.
func (m *Mirror) Snapshot(ctx context.Context, dir, commit string) (Byproducts, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w, err := m.newWalker(commit)
	if err != nil {
		return Byproducts{}, err
	}
	found := noByproducts()
	gone, err := w.walk(ctx, dir, func(file diskFile) error {
		before, tracked := w.tracked[file.path]
		if !tracked {
			found.Created[file.path] = file.info.ModTime().UnixNano()
			if folder := w.untrackedFolder(file.path); folder != "" {
				found.Folders[folder] = true
			}
			return nil
		}
		now, err := file.entry()
		if err == nil && now != before {
			found.Rewritten[file.path] = []FileState{{now.version(), file.info.Size()}}
		}
		return err
	})
	for _, name := range gone {
		found.Rewritten[name] = []FileState{{}}
	}
	return found, err
}

// untrackedFolder returns the outermost folder around name that has no tracked file, if any.
func (w *walker) untrackedFolder(name string) (folder string) {
	for dir := path.Dir(name); dir != "." && !w.folders[dir]; dir = path.Dir(dir) {
		folder = dir
	}
	return folder
}

func noByproducts() Byproducts {
	return Byproducts{Created: map[string]int64{}, Folders: map[string]bool{}, Rewritten: map[string][]FileState{}}
}

// With returns the byproducts of two snapshots together.
func (b Byproducts) With(later Byproducts) Byproducts {
	both := noByproducts()
	for _, each := range []Byproducts{b, later} {
		maps.Copy(both.Created, each.Created)
		maps.Copy(both.Folders, each.Folders)
		for name, states := range each.Rewritten {
			for _, state := range states {
				if !slices.Contains(both.Rewritten[name], state) {
					both.Rewritten[name] = append(both.Rewritten[name], state)
				}
			}
		}
	}
	return both
}

// tops lists the folders, and the created files outside them.
func (b Byproducts) tops() []string {
	tops := slices.Collect(maps.Keys(b.Folders))
	for name := range b.Created {
		if !b.inFolder(name) {
			tops = append(tops, name)
		}
	}
	slices.Sort(tops)
	return tops
}

func (b Byproducts) inFolder(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if b.Folders[dir] {
			return true
		}
	}
	return false
}

// stamp matches a date, a time or a process number in a file's name.
var stamp = regexp.MustCompile(`[0-9]{4,}([-_.:T][0-9]+)*`)

// unstamped is the same for the names that a report gets in different runs.
func unstamped(name string) string {
	dir, file := path.Split(name)
	return dir + stamp.ReplaceAllString(file, "\x00")
}

// matcher returns a test of whether an untracked path is a byproduct.
func (b Byproducts) matcher() func(name string) bool {
	names := map[string]bool{}
	for _, name := range b.tops() {
		names[unstamped(name)] = !b.Folders[name]
	}
	return func(name string) bool { return b.inFolder(name) || names[unstamped(name)] }
}
