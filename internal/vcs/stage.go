package vcs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/vcs/lfs"
)

// maxNamedFiles bounds the paths in one note.
const maxNamedFiles = 20

// Stage compares the folder with its commit, and saves the
// difference, less the byproducts, in the mirror. What it leaves out although
// it may be the fixer's work, it names in a note. It fails with
// TooLarge or Unstorable, before anything is saved.
func (t *Worktree) Stage(ctx context.Context, byproducts Byproducts) (job.Change, error) {
	t.mirror.mu.Lock()
	defer t.mirror.mu.Unlock()
	s := &staging{Worktree: t, byproducts: byproducts, tops: map[string]bool{}, edits: map[string]*edit{}}
	for _, name := range byproducts.tops() {
		s.tops[unstamped(name)] = true
	}
	gone, err := t.status(ctx, s.found)
	if err != nil {
		return job.Change{}, err
	}
	for _, name := range gone {
		if err := s.missing(name); err != nil {
			return job.Change{}, err
		}
	}
	change, err := s.save(ctx)
	if err != nil {
		return job.Change{}, err
	}
	change.Base = t.base.Commit
	note(ctx, "left out of the change, since the project's own commands write there", s.leftOut)
	note(ctx, "left out of the change, since git cannot track them in this repository", s.untrackable)
	note(ctx, "in the change, although the project's own commands rewrite them too", s.mixed)
	return change, nil
}

// staging gathers the edits of one Stage.
type staging struct {
	*Worktree
	byproducts Byproducts
	// tops has the unstamped names of the byproducts' folders and loose files.
	tops map[string]bool

	edits                       map[string]*edit
	size                        int
	leftOut, untrackable, mixed []string
}

// edit is one path before and after, with its contents.
type edit struct {
	path          string
	before, after entry
	old, new      []byte
	// oldUnread is set for a file that was over the limit before it was deleted or cut down.
	oldUnread bool
	// inLFS is the content, where new is a pointer to it.
	inLFS []byte
}

func (s *staging) found(file diskFile) error {
	_, tracked := s.tracked[file.path]
	seenAt, seen := s.byproducts.Created[file.path]
	switch {
	case seen && seenAt == file.info.ModTime().UnixNano():
		return nil
	case !tracked && !safePath(file.path):
		s.untrackable = append(s.untrackable, file.path)
		return nil
	case !tracked && s.tops[unstamped(cmp.Or(s.untrackedFolder(file.path), file.path))]:
		s.leftOut = append(s.leftOut, file.path)
		return nil
	case tracked && s.tracked[file.path].mode == filemode.Submodule:
		if len(s.byproducts.Rewritten[file.path]) > 0 {
			return nil // the project's own commands put it in the submodule's place
		}
	case tracked:
		if edited, err := s.edited(file); err != nil || !edited {
			return err
		}
	}
	content, err := file.read()
	if err != nil {
		return err
	}
	return s.add(file.path, file.mode(), content)
}

// edited reports whether a tracked file that has changed is no byproduct.
func (s *staging) edited(file diskFile) (bool, error) {
	states := s.byproducts.Rewritten[file.path]
	if len(states) == 0 {
		return true, nil
	}
	state, err := s.state(file)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(states, state.like) {
		s.leftOut = append(s.leftOut, file.path)
		return false, nil
	}
	s.mixed = append(s.mixed, file.path)
	return true, nil
}

func (s *staging) missing(name string) error {
	if slices.Contains(s.byproducts.Rewritten[name], FileState{}) && !s.displaced(name) {
		if top, _, _ := strings.Cut(name, "/"); !slices.Contains(s.byproducts.Hidden, top) {
			s.leftOut = append(s.leftOut, name)
		}
		return nil
	}
	return s.add(name, filemode.Empty, nil)
}

// displaced reports whether an edit needs the place of the tracked file name,
// for a folder or for a file where one of its folders was.
func (s *staging) displaced(name string) bool {
	for other, edit := range s.edits {
		if edit.after.isLeaf() && (strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")) {
			return true
		}
	}
	return false
}

func (s *staging) add(name string, mode filemode.FileMode, content []byte) error {
	edit := &edit{path: name, before: s.tracked[name], after: entry{mode: mode}, new: content}
	if edit.before.mode == filemode.Submodule {
		edit.before = entry{} // it has no content to show
	}
	if edit.before.isLeaf() {
		var err error
		edit.old, err = s.mirror.objects().readBlob(name, edit.before.hash)
		_, edit.oldUnread = errors.AsType[*TooLarge](err)
		if err != nil && !edit.oldUnread {
			return err
		}
	}
	s.edits[name] = edit
	if s.size += len(edit.old) + len(edit.new); s.size > maxChangeSize {
		return tooLarge(name, maxChangeSize>>20, "MiB for a whole change")
	}
	if len(s.edits) > maxChangedFiles {
		return tooLarge(name, maxChangedFiles, "files in a change")
	}
	return nil
}

func (s *staging) save(ctx context.Context) (job.Change, error) {
	var change job.Change
	var patch bytes.Buffer
	entries := map[string]entry{}
	change.Files = s.foldSubmodules(&patch, entries)
	if err := s.convert(ctx); err != nil {
		return job.Change{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.edits)) {
		edit := s.edits[name]
		if err := s.mirror.putContent(edit); err != nil {
			return job.Change{}, err
		}
		if edit.after != edit.before {
			entries[name] = edit.after
			change.Files = append(change.Files, edit.writePatch(&patch))
		}
	}
	tree := s.tree
	if len(entries) > 0 {
		var err error
		if tree, err = s.mirror.editTree(tree, entries); err != nil {
			return job.Change{}, err
		}
	}
	change.Tree, change.Patch = tree.String(), patch.Bytes()
	return change, nil
}

// putContent stages what an edit leaves, and sets its hash.
func (m *Mirror) putContent(e *edit) (err error) {
	if e.inLFS != nil {
		if err := m.stagedLFS().Put(lfs.PointerTo(e.inLFS), bytes.NewReader(e.inLFS)); err != nil {
			return DiskProblem(err)
		}
	}
	if e.after.isLeaf() {
		e.after.hash, err = m.put(newBlob(e.new))
	}
	return err
}

func note(ctx context.Context, what string, paths []string) {
	if len(paths) > 0 {
		progress.Recordf(ctx, progress.Info, "%s: %s", what, listPaths(paths, maxNamedFiles))
	}
}

func listPaths(paths []string, most int) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = quotePath(path)
	}
	return clip.List(quoted, most)
}
