package vcs

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autofixd/internal/job"
)

// entry is what a tree has under a name. It is zero where there is nothing.
type entry struct {
	mode filemode.FileMode
	hash plumbing.Hash
}

// isLeaf reports a file, a link or a submodule.
func (e entry) isLeaf() bool { return e.mode != filemode.Empty && e.mode != filemode.Dir }

func (e entry) isFile() bool { return e.mode == filemode.Regular || e.mode == filemode.Executable }

// subtree is zero for anything but a folder.
func (e entry) subtree() plumbing.Hash {
	if e.mode != filemode.Dir {
		return plumbing.ZeroHash
	}
	return e.hash
}

func (e entry) version() job.FileVersion {
	if !e.isLeaf() {
		return job.FileVersion{}
	}
	return job.FileVersion{Blob: e.hash.String(), Mode: uint32(e.mode)}
}

// Tree is the files of one commit.
type Tree struct {
	mirror *Mirror
	files  map[string]entry
}

// Tree returns the files of a commit.
func (m *Mirror) Tree(commit string) (*Tree, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, files, err := m.filesOf(commit)
	if err != nil {
		return nil, err
	}
	return &Tree{mirror: m, files: files}, nil
}

// Files lists the regular files in order, without links and submodules.
func (t *Tree) Files() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.files)), func(path string) bool {
		return !t.files[path].isFile()
	})
}

// ReadFile fails with fs.ErrNotExist for a path that is not among Files, and
// with TooLarge past the limit on a file's size.
func (t *Tree) ReadFile(path string) ([]byte, error) {
	file := t.files[path]
	if !file.isFile() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	t.mirror.mu.Lock()
	defer t.mirror.mu.Unlock()
	return t.mirror.objects().readBlob(path, file.hash)
}

// ChangedBetween lists, in order, the paths that differ between two commits.
func (m *Mirror) ChangedBetween(from, to string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, err := m.objects().commit(from)
	if err != nil {
		return nil, err
	}
	after, err := m.objects().commit(to)
	if err != nil {
		return nil, err
	}
	var paths []string
	err = m.objects().compare(before.TreeHash, after.TreeHash, nil, func(names []string, before, after entry) error {
		if before.isLeaf() || after.isLeaf() {
			paths = append(paths, strings.Join(names, "/"))
		}
		return nil
	})
	slices.Sort(paths)
	return paths, err
}

// filesOf returns a commit's tree and the leaves in it.
func (m *Mirror) filesOf(hash string) (plumbing.Hash, map[string]entry, error) {
	commit, err := m.objects().commit(hash)
	if err != nil {
		return plumbing.ZeroHash, nil, err
	}
	files, err := m.objects().list(commit.TreeHash)
	return commit.TreeHash, files, err
}

// list returns a tree's leaves by path. It refuses a tree that git would not check out.
func (s stores) list(tree plumbing.Hash) (map[string]entry, error) {
	files, count := map[string]entry{}, 0
	return files, s.compare(plumbing.ZeroHash, tree, nil, func(names []string, _, found entry) error {
		path := strings.Join(names, "/")
		if !safeName(names[len(names)-1]) {
			return unsafePath(path)
		}
		if count++; count > maxTrackedFiles {
			return tooLarge(path, maxTrackedFiles, "files in a repository")
		}
		if found.isLeaf() {
			files[path] = found
		}
		return nil
	})
}

// added lists the objects that the tree after has in places where before has others.
func (s stores) added(before, after plumbing.Hash) ([]plumbing.Hash, error) {
	if before == after {
		return nil, nil
	}
	hashes := []plumbing.Hash{after}
	err := s.compare(before, after, nil, func(_ []string, before, after entry) error {
		if after.mode != filemode.Empty && after.mode != filemode.Submodule && after.hash != before.hash {
			hashes = append(hashes, after.hash)
		}
		return nil
	})
	plumbing.HashesSort(hashes)
	return slices.Compact(hashes), err
}

// compare visits every entry that differs between two trees, folders included.
// The zero hash stands for the empty tree.
func (s stores) compare(
	before, after plumbing.Hash, parents []string, visit func(names []string, before, after entry) error,
) error {
	if before == after {
		return nil
	}
	if len(parents) > maxDepth {
		return tooDeep(strings.Join(parents, "/"))
	}
	old, err := s.entries(before)
	if err != nil {
		return err
	}
	current, err := s.entries(after)
	if err != nil {
		return err
	}
	for name := range old {
		if _, kept := current[name]; !kept {
			current[name] = entry{}
		}
	}
	for name, now := range current {
		if old[name] == now {
			continue
		}
		names := append(slices.Clip(parents), name)
		if err := visit(names, old[name], now); err != nil {
			return err
		}
		if err := s.compare(old[name].subtree(), now.subtree(), names, visit); err != nil {
			return err
		}
	}
	return nil
}

// entries reads one level of a tree. Of two entries with one name only the
// last counts, so nothing is ever both a link and a folder.
func (s stores) entries(hash plumbing.Hash) (map[string]entry, error) {
	entries := map[string]entry{}
	if hash.IsZero() {
		return entries, nil
	}
	encoded, err := s.get(plumbing.TreeObject, hash)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(encoded); err != nil {
		return nil, fmt.Errorf("read git tree %s: %w", hash, err)
	}
	for _, each := range tree.Entries {
		entries[each.Name] = entry{each.Mode, each.Hash}
	}
	return entries, nil
}

var emptyTree = plumbing.ComputeHash(plumbing.TreeObject, nil)

// editTree stages a tree that is base with some paths replaced, or removed
// where their entry is zero.
func (m *Mirror) editTree(base plumbing.Hash, edits map[string]entry) (plumbing.Hash, error) {
	entries, err := m.objects().entries(base)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	below := map[string]map[string]entry{}
	for path, edit := range edits {
		if name, rest, nested := strings.Cut(path, "/"); nested {
			if below[name] == nil {
				below[name] = map[string]entry{}
			}
			below[name][rest] = edit
		} else {
			entries[name] = edit
		}
	}
	for name, edits := range below {
		if entries[name].isLeaf() {
			continue // a file took the folder's place
		}
		subtree, err := m.editTree(entries[name].subtree(), edits)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		entries[name] = entry{filemode.Dir, subtree}
		if subtree == emptyTree {
			delete(entries, name)
		}
	}
	var tree object.Tree
	for name, each := range entries {
		if each.mode != filemode.Empty {
			tree.Entries = append(tree.Entries, object.TreeEntry{Name: name, Mode: each.mode, Hash: each.hash})
		}
	}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	return m.putObject(&tree)
}
