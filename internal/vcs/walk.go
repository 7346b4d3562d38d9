package vcs

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"autofixd/internal/disk"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// walker goes through a folder that commands have written, and may still be
// writing. It takes its ignore rules from the base, never from the folder, so
// a model can neither hide a file nor expose one.
type walker struct {
	*Worktree
	objects stores
	// began is by the disk's clock.
	began int64
	seen  map[string]bool
}

// newWalker is for one walk, during which the caller holds the mirror's lock.
func (t *Worktree) newWalker() *walker {
	return &walker{Worktree: t, objects: t.mirror.objects(), seen: make(map[string]bool, len(t.tracked))}
}

// walk visits each file and link that is tracked or not ignored, and returns
// the tracked ones that are gone. Pipes, sockets and devices count as absent.
func (w *walker) walk(ctx context.Context, visit func(diskFile) error) (gone []string, err error) {
	root, err := openFolder(w.dir)
	if err != nil {
		return nil, DiskProblem(err)
	}
	defer root.Close()
	w.began = diskClock(root)
	if err := w.walkFolder(ctx, root, "", ignoreRules{}.with("", cacheRules), false, visit); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, DiskProblem(err)
	}
	for name := range w.tracked {
		if !w.seen[name] {
			gone = append(gone, name)
		}
	}
	slices.Sort(gone)
	return gone, nil
}

func (w *walker) walkFolder(ctx context.Context, folder *os.Root, prefix string, rules ignoreRules, ignored bool, visit func(diskFile) error) error {
	if strings.Count(prefix, "/") > maxDepth {
		return tooDeep(prefix)
	}
	if file := w.tracked[prefix+".gitignore"]; file.isFile() {
		text, err := w.objects.readBlob(prefix+".gitignore", file.hash)
		if err != nil {
			return err
		}
		rules = rules.with(prefix, string(text))
	}
	children, err := fs.ReadDir(folder.FS(), ".")
	if err != nil {
		return err
	}
	for _, child := range children {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		name := prefix + child.Name()
		switch {
		case child.Name() == ".git":
		case child.IsDir():
			hidden := ignored || rules.ignore(name, true)
			if w.tracked[name].mode == filemode.Submodule {
				hidden, w.seen[name] = false, true
			}
			if !hidden || w.folders[name] {
				err = enter(folder, child.Name(), func(inner *os.Root) error {
					return w.walkFolder(ctx, inner, name+"/", rules, hidden, visit)
				})
			}
		case w.tracked[name].isLeaf() || (!ignored && !rules.ignore(name, false)):
			err = w.visitFile(folder, name, child, visit)
		}
		// A service may delete its files at any moment.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (w *walker) visitFile(folder *os.Root, name string, child fs.DirEntry, visit func(diskFile) error) error {
	info, err := child.Info()
	if err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return err
	}
	if err := visit(diskFile{folder, name, info}); err != nil {
		return err
	}
	w.seen[name] = true
	return nil
}

// The owner may always take back the rights that a command took away, and git
// keeps none of them.
const (
	ownerReadsFile   = 0o400
	ownerReadsFolder = 0o500
)

func openFolder(dir string) (*os.Root, error) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() && info.Mode()&ownerReadsFolder != ownerReadsFolder {
		_ = os.Chmod(dir, info.Mode()|ownerReadsFolder)
	}
	return os.OpenRoot(dir)
}

func enter(parent *os.Root, name string, use func(*os.Root) error) error {
	info, err := parent.Lstat(name)
	if err != nil || !info.IsDir() {
		return err
	}
	if info.Mode()&ownerReadsFolder != ownerReadsFolder {
		_ = parent.Chmod(name, info.Mode()|ownerReadsFolder)
	}
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	return use(folder)
}

// diskFile is a regular file or a link that a walk found.
type diskFile struct {
	folder *os.Root
	path   string
	info   fs.FileInfo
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

// copyTo writes a link's target, or as much of a file as there was when it was found.
func (f diskFile) copyTo(to io.Writer) error {
	name := path.Base(f.path)
	if f.mode() == filemode.Symlink {
		target, err := f.folder.Readlink(name)
		if err != nil {
			return err
		}
		_, err = io.WriteString(to, target)
		return err
	}
	if f.info.Mode()&ownerReadsFile == 0 {
		_ = f.folder.Chmod(name, f.info.Mode()|ownerReadsFile)
	}
	file, _, err := disk.OpenRegular(f.folder, name, os.O_RDONLY)
	if errors.Is(err, disk.ErrNotRegular) {
		return fs.ErrNotExist // a pipe, say, has taken its place since the walk found it
	} else if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, io.LimitReader(file, f.info.Size()))
	return err
}

// entry hashes the file.
func (f diskFile) entry() (entry, error) {
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", f.info.Size())
	err := f.copyTo(sum)
	return entry{f.mode(), plumbing.Hash(sum.Sum(nil))}, err
}
