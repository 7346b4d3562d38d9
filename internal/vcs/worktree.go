package vcs

import (
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
)

// Worktree is a folder that was filled from a commit, and that commands write
// to. It remembers which files it has found untouched, so only its first
// Snapshot or Stage reads them all.
type Worktree struct {
	mirror      *Mirror
	dir, commit string

	tree    plumbing.Hash
	tracked map[string]entry
	// folders holds those with a tracked file somewhere below.
	folders map[string]bool
	// untouched has the tracked files that were still the commit's when last read.
	untouched map[string]inodeState
}

// Worktree does not look at dir yet.
func (m *Mirror) Worktree(dir, commit string) (*Worktree, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	tree, tracked, err := m.filesOf(commit)
	if err != nil {
		return nil, err
	}
	if tracked, _, err = m.withSubmodules(tracked); err != nil {
		return nil, err
	}
	t := &Worktree{mirror: m, dir: dir, commit: commit, tree: tree, tracked: tracked, folders: map[string]bool{}, untouched: map[string]inodeState{}}
	for name := range tracked {
		for dir := path.Dir(name); !t.folders[dir]; dir = path.Dir(dir) {
			t.folders[dir] = true
		}
	}
	return t, nil
}

// inodeState differs after any change to a file. It has the time of the last
// change of status, which a command cannot set as it can that of modification.
type inodeState struct {
	number  uint64
	size    int64
	changed int64
}

func inodeStateOf(info fs.FileInfo) inodeState {
	status := info.Sys().(*syscall.Stat_t)
	return inodeState{number: status.Ino, size: status.Size, changed: statusChanged(status)}
}

// diskClock returns the time that the file system would give a change now. It
// moves in ticks, of up to seconds, and a file that changed in this tick can
// change again unseen. Zero, where the folder is not ours, has every file read.
func diskClock(root *os.Root) int64 {
	info, err := root.Stat(".")
	if err != nil || root.Chmod(".", info.Mode()) != nil {
		return 0
	}
	if info, err = root.Stat("."); err != nil {
		return 0
	}
	return inodeStateOf(info).changed
}

// current returns what a tracked file holds now.
func (w *walker) current(file diskFile) (entry, error) {
	state, committed := inodeStateOf(file.info), w.tracked[file.path]
	if known, ok := w.untouched[file.path]; ok && known == state {
		return committed, nil
	}
	now, err := file.entry()
	if err == nil && now == committed && state.changed < w.began {
		w.untouched[file.path] = state
	}
	return now, err
}
