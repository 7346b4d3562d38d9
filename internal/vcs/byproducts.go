package vcs

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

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
	// Hidden names the entries at the root that were taken out before the snapshot.
	Hidden []string
}

// FileState is a tracked file as a command left it. It is zero for a deleted file.
type FileState struct {
	// Version has no blob for a file that is too large to read, which is known by its size.
	Version job.FileVersion
	Size    int64
	// Shape is the same for states that differ only in their stamps, and empty if there are none.
	Shape string
}

// Snapshot records how the folder, which only the project's own commands have
// touched, differs from its commit.
func (t *Worktree) Snapshot(ctx context.Context) (Byproducts, error) {
	t.mirror.mu.Lock()
	defer t.mirror.mu.Unlock()
	found := noByproducts()
	gone, err := t.status(ctx, func(file diskFile) error {
		if t.tracked[file.path].isLeaf() {
			state, err := t.state(file)
			found.Rewritten[file.path] = []FileState{state}
			return err
		}
		found.Created[file.path] = file.info.ModTime().UnixNano()
		if folder := t.untrackedFolder(file.path); folder != "" {
			found.Folders[folder] = true
		}
		return nil
	})
	for _, name := range gone {
		found.Rewritten[name] = []FileState{{}}
	}
	return found, err
}

// untrackedFolder returns the outermost folder around name that has no tracked file, if any.
func (c *Clone) untrackedFolder(name string) (folder string) {
	for dir := path.Dir(name); dir != "." && !c.folders[dir]; dir = path.Dir(dir) {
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

// state describes a tracked file that is no longer the base's.
func (t *Worktree) state(file diskFile) (FileState, error) {
	before := t.tracked[file.path]
	state := FileState{Version: job.FileVersion{Mode: uint32(file.mode())}, Size: file.info.Size()}
	if state.Size > maxFileSize {
		return state, nil
	}
	content, err := file.read()
	state.Version.Blob = plumbing.ComputeHash(plumbing.BlobObject, content).String()
	if err != nil || file.mode() != before.mode {
		return state, err
	}
	old, err := t.mirror.objects().readBlob(file.path, before.hash)
	if _, large := errors.AsType[*TooLarge](err); large {
		return state, nil
	}
	state.Shape = shape(old, content)
	return state, err
}

func (s FileState) like(other FileState) bool {
	return s == other || (s.Shape != "" && s.Shape == other.Shape)
}

// Names lists what was created, a folder as one name with a slash, and the
// tracked files that were rewritten or deleted.
func (b Byproducts) Names() (created, rewritten []string) {
	for _, name := range b.tops() {
		if b.Folders[name] {
			name += "/"
		}
		created = append(created, name)
	}
	return created, slices.Sorted(maps.Keys(b.Rewritten))
}
