package vcs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autofixd/internal/job"
	"autofixd/internal/system/disk"
)

const (
	convertNothing = "* -text -filter -ident !working-tree-encoding\n"
	// placeholder is put in the index, since git looks into a repository within the
	// folder only where it tracks something.
	placeholder = ".autofixd-placeholder"
)

// startWatching records the files that have just been checked out. Those of the
// submodules are in the same index, so git has no cause to read their .git.
func (t *Worktree) startWatching(ctx context.Context, writes []*writing, onDisk checkedOut) error {
	files := maps.Clone(t.tracked)
	maps.DeleteFunc(files, func(_ string, file entry) bool { return file.mode == filemode.Submodule })
	index, err := onDisk.indexOf("", files)
	if err != nil {
		return err
	}
	ignored, err := t.ignoreList()
	if err != nil {
		return err
	}
	err = t.makeGitDir(watchDir, contents{"index": index, "info/attributes": convertNothing, "ignored": ignored})
	if err != nil || !slices.ContainsFunc(writes, func(w *writing) bool { return len(w.rules) > 0 }) {
		return err
	}
	// Under attributes a file need not be its blob.
	_, err = t.git(ctx, gitCall{gitDir: watchDir, input: slices.Sorted(maps.Keys(files)),
		args: []string{"update-index", "--info-only", "-z", "--stdin"}})
	return err
}

// status visits each file and link that is not as it was checked out, or is new and
// not ignored. It returns the tracked ones that are gone. Pipes and sockets count as absent.
func (t *Worktree) status(ctx context.Context, visit func(diskFile) error) (gone []string, err error) {
	// The owner may always take back the rights that a command took away, and git keeps none of them.
	if info, err := os.Lstat(t.Dir); err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(t.Dir, info.Mode()|0o700)
	}
	_ = os.Remove(t.private(watchDir, "index.lock")) // a git that was stopped may have left it
	differing, gone, err := t.askStatus(ctx)
	if err != nil {
		return nil, err
	}
	err = inFolder(t.Dir, func(root *os.Root) error {
		for _, name := range differing {
			if strings.Count(name, "/") > maxDepth {
				return tooDeep(name)
			}
			info, err := root.Lstat(name)
			if err == nil && info.Mode().Type()&^fs.ModeSymlink != 0 {
				err = fs.ErrNotExist
			} else if err == nil {
				err = visit(diskFile{root, name, info})
			}
			// A service may delete its files at any moment.
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
				gone = append(gone, name)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	slices.Sort(gone)
	return slices.DeleteFunc(gone, func(name string) bool { return !t.tracked[name].isLeaf() }), err
}

// askStatus asks again until git has looked into every folder.
func (t *Worktree) askStatus(ctx context.Context) (differing, gone []string, err error) {
	var first []gitCall
	entered, unlocked := map[string]bool{}, false
	for {
		var changed, untracked, placeholders []string
		warnings, err := t.git(ctx, append(first,
			gitCall{gitDir: watchDir, args: []string{"update-index", "-q", "--refresh"}},
			gitCall{gitDir: watchDir, output: &changed, args: []string{"diff-files", "-z", "--name-status"}},
			gitCall{gitDir: watchDir, output: &untracked,
				args: []string{"ls-files", "-z", "--others", "--exclude-from", t.private(watchDir, "ignored")}})...)
		if !unlocked && strings.Contains(warnings, "Permission denied") {
			// Where this fails, git has said what it could.
			_, _ = t.Shell.Run(ctx, job.Command{Line: "chmod -R u+rX .", Timeout: longestGit})
			unlocked = true
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		for _, name := range untracked {
			if strings.HasSuffix(name, "/") && !entered[name] {
				entered[name] = true
				placeholders = append(placeholders, fmt.Sprintf("100644 %s\t%s", emptyTree, name+placeholder))
			}
		}
		if len(placeholders) > 0 {
			first = []gitCall{{gitDir: watchDir, input: placeholders,
				args: []string{"update-index", "-z", "--index-info"}}}
			continue
		}
		for each := range slices.Chunk(changed, 2) {
			if each[0] == "D" {
				gone = append(gone, each[1])
			} else {
				untracked = append(untracked, each[1])
			}
		}
		slices.Sort(untracked)
		return untracked, gone, nil
	}
}

// diskFile is a regular file or a link.
type diskFile struct {
	root *os.Root
	path string
	info fs.FileInfo
}

func (f diskFile) mode() filemode.FileMode {
	switch {
	case f.info.Mode()&fs.ModeSymlink != 0:
		return filemode.Symlink
	case f.info.Mode()&0o100 != 0:
		return filemode.Executable
	}
	return filemode.Regular
}

// read returns a link's target, or as much of a file as there was when it was found.
func (f diskFile) read() ([]byte, error) {
	switch {
	case f.info.Size() > maxFileSize:
		return nil, fileTooLarge(f.path)
	case f.mode() == filemode.Symlink:
		target, err := f.root.Readlink(f.path)
		return []byte(target), err
	case f.info.Mode()&0o400 == 0:
		_ = f.root.Chmod(f.path, f.info.Mode()|0o400)
	}
	file, _, err := disk.OpenRegular(f.root, f.path, os.O_RDONLY)
	if errors.Is(err, disk.ErrNotRegular) {
		return nil, fs.ErrNotExist // a pipe, say, has taken its place since it was found
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, f.info.Size()))
}
