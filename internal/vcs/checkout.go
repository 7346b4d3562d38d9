package vcs

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sync/errgroup"

	"autofixd/internal/job"
	"autofixd/internal/vcs/lfs"
)

// backdating keeps an edit from sharing its second with the file that it
// replaces: git and Python take the same size and second for the same content.
const backdating = 2 * time.Second

// CheckOut fills the empty folders of the site. It returns the LFS files that are still pointers.
func (t *Worktree) CheckOut(ctx context.Context) (map[string]lfs.Pointer, error) {
	t.mirror.mu.Lock()
	defer t.mirror.mu.Unlock()
	var writes []*writing
	for _, each := range t.repositories {
		writes = append(writes, &writing{repository: each, rules: attributeFiles(each.files), files: each.files})
	}
	pointers, err := t.write(ctx, writes...)
	if err != nil {
		return nil, err
	}
	onDisk, err := t.backdate()
	if err != nil {
		return nil, DiskProblem(err)
	}
	err = inFolder(t.Dir, func(root *os.Root) error {
		for _, each := range t.repositories {
			if err := t.writeDotGit(root, each, onDisk); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return pointers, t.startWatching(ctx, writes, onDisk)
}

// checkedOut is how each tracked path stands on the disk, by its name from the root.
type checkedOut map[string]fs.FileInfo

// backdate goes by path, since no command has run here yet, and git leaves no link on the way to a tracked file.
func (t *Worktree) backdate() (checkedOut, error) {
	then := time.Now().Add(-backdating).Truncate(time.Second)
	names := slices.Collect(maps.Keys(t.tracked))
	infos, workers := make([]fs.FileInfo, len(names)), runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for first := range workers {
		group.Go(func() (err error) {
			for i := first; i < len(names) && err == nil; i += workers {
				file := filepath.Join(t.Dir, names[i])
				if t.tracked[names[i]].isFile() {
					err = os.Chtimes(file, then, then)
				}
				if err == nil {
					infos[i], err = os.Lstat(file)
				}
			}
			return err
		})
	}
	err := group.Wait()
	onDisk := make(checkedOut, len(names))
	for i, name := range names {
		onDisk[name] = infos[i]
	}
	return onDisk, err
}

// Apply makes the files what a checkout of a change would, whatever is in their way.
func (t *Worktree) Apply(ctx context.Context, change []job.FileChange) error {
	t.mirror.mu.Lock()
	defer t.mirror.mu.Unlock()
	own := t.repositories[0]
	after, written := maps.Clone(own.files), map[string]entry{}
	var deleted []string
	for _, file := range change {
		switch now := (entry{filemode.FileMode(file.After.Mode), parseHash(file.After.Blob)}); {
		case !safePath(file.Path):
			return unsafePath(file.Path)
		case file.Deleted():
			deleted = append(deleted, file.Path)
			delete(after, file.Path)
		case now.mode != filemode.Submodule:
			after[file.Path], written[file.Path] = now, now
		}
	}
	err := inFolder(t.Dir, func(root *os.Root) error {
		for _, name := range deleted {
			if err := remove(root, name); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	rules := attributeFiles(after)
	if err := t.addReconverted(ctx, written, after); err != nil || len(written) == 0 {
		return err
	}
	if len(rules) == 0 {
		return inFolder(t.Dir, func(root *os.Root) error { return t.writeAsStored(root, written) })
	}
	// A branch's LFS files are not in the mirror once the work folder has been lost.
	needed := maps.Clone(written)
	maps.Copy(needed, rules)
	if err := t.fetchLFS(ctx, own, needed); err != nil {
		return err
	}
	_, err = t.write(ctx, &writing{repository: own, rules: rules, files: written})
	return err
}

// writeAsStored is for a repository with no attributes, where git would convert
// nothing. It saves opening a box for git in each clean copy.
func (t *Worktree) writeAsStored(root *os.Root, files map[string]entry) error {
	for name, file := range files {
		content, err := t.mirror.objects().readBlob(name, file.hash)
		if err != nil {
			return err
		}
		if err := makeRoom(root, name); err != nil {
			return err
		}
		if file.mode == filemode.Symlink {
			err = root.Symlink(string(content), name)
		} else {
			err = root.WriteFile(name, content, os.FileMode(file.mode).Perm())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writing is some files of one repository, on their way to the disk.
type writing struct {
	repository *repository
	// rules are all of its .gitattributes files.
	rules, files map[string]entry
	attributes   []string
}

// write returns the LFS files whose content the mirror lacks.
func (t *Worktree) write(ctx context.Context, writes ...*writing) (map[string]lfs.Pointer, error) {
	var calls []gitCall
	for i, w := range writes {
		gitDir, workTree := path.Join(scratchDir, fmt.Sprint(i)), filepath.Join(t.Dir, w.repository.path)
		index, err := t.newIndex(gitDir, w.rules, w.files)
		if err != nil {
			return nil, err
		}
		names := slices.Sorted(maps.Keys(w.files))
		calls = append(calls, index, gitCall{gitDir: gitDir, workTree: workTree, input: names,
			args: []string{"checkout-index", "--force", "-z", "--stdin"}})
		if len(w.rules) > 0 {
			calls = append(calls, askAttributes(gitDir, names, &w.attributes, "filter"))
		}
	}
	defer os.RemoveAll(t.private(scratchDir))
	if _, err := t.git(ctx, calls...); err != nil {
		return nil, err
	}
	left := map[string]lfs.Pointer{}
	return left, inFolder(t.Dir, func(root *os.Root) error {
		for _, w := range writes {
			if err := t.expandPointers(root, w, left); err != nil {
				return err
			}
		}
		return nil
	})
}

// expandPointers does the work of git-lfs, which need not be installed.
func (t *Worktree) expandPointers(root *os.Root, w *writing, left map[string]lfs.Pointer) error {
	for name := range underLFS(w.attributes) {
		pointer, ok := t.mirror.objects().pointer(w.files[name].hash)
		if !ok || !w.files[name].isFile() {
			continue
		}
		if store := t.mirror.lfsStoreOf(pointer); store == "" || t.options.SkipLFS && store == t.mirror.fetchedLFS() {
			left[w.repository.join(name)] = pointer
		} else if err := expandPointer(root, w.repository.join(name), store.Path(pointer)); err != nil {
			return err
		}
	}
	return nil
}
