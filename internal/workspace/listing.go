package workspace

import (
	"context"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// walkers is how many folders are worked on at once. The kernel creates
// the files of one folder one by one, however many ask.
const walkers = 8

// walk spreads the folders of a tree over the cores.
type walk struct{ group *errgroup.Group }

func walkFrom(ctx context.Context, top func(context.Context, walk) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(walkers)
	group.Go(func() error { return top(ctx, walk{group}) })
	return group.Wait()
}

// branch does the work itself if no walker is free.
func (w walk) branch(work func() error) error {
	if w.group.TryGo(work) {
		return nil
	}
	return work()
}

// original is a file, link or folder that copies are made from, as it was listed.
type original struct {
	name string
	status
	// entries are a folder's, by name, without its pipes and sockets.
	entries []original
	// digest is zero until a copy has needed it.
	digest   digest
	borrowed bool
}

// open is for a file in dir.
func (o *original) open(dir folder) (*os.File, error) {
	switch {
	case o.borrowed:
		// Its owner may have moved the open folder to where a command writes.
		return byPath().open(dir.pathOf(o.name), unix.O_RDONLY, 0)
	case o.rights&readRight != 0:
		return dir.open(o.name, unix.O_RDONLY, 0)
	}
	// What setup left unreadable stays so, unless it has another name, by which it may be read just now.
	if _, err := dir.setRights(o.name, o.rights|readRight); err != nil {
		return nil, err
	}
	if !o.shared {
		defer func() { _, _ = dir.setRights(o.name, o.rights) }()
	}
	return dir.open(o.name, unix.O_RDONLY, 0)
}

// lister reads a tree that no command can write meanwhile.
type lister struct {
	// borrowed leaves the tree's rights as they are.
	borrowed bool
	skip     func(name string) bool
}

func (l lister) list(ctx context.Context, path string) (*original, error) {
	status, err := l.status(byPath(), path)
	top := &original{name: filepath.Base(path), status: status}
	if err != nil || !status.isFolder() {
		return top, err
	}
	return top, walkFrom(ctx, func(ctx context.Context, w walk) error { return l.fill(ctx, w, top, path) })
}

func (l lister) fill(ctx context.Context, w walk, parent *original, path string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var err error
	if parent.entries, err = l.entries(path); err != nil {
		return err
	}
	for i := range parent.entries {
		if child := &parent.entries[i]; child.isFolder() {
			if err := w.branch(func() error { return l.fill(ctx, w, child, path+"/"+child.name) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l lister) entries(path string) ([]original, error) {
	dir, err := openFolder(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.names()
	if err != nil {
		return nil, err
	}
	entries := make([]original, 0, len(names))
	for _, name := range names {
		if l.skip != nil && l.skip(name) {
			continue
		}
		status, err := l.status(dir, name)
		if err != nil {
			return nil, err
		}
		if status.kind == unix.S_IFREG || status.isFolder() || status.isLink() {
			entries = append(entries, original{name: name, status: status, borrowed: l.borrowed})
		}
	}
	return entries, nil
}

// status opens up for good a folder that setup has locked, so that it is the same in every copy.
func (l lister) status(dir folder, name string) (status, error) {
	found, err := dir.status(name)
	if err != nil || l.borrowed || !found.isFolder() || found.rights&listRights == listRights {
		return found, err
	}
	return dir.setRights(name, found.rights|listRights)
}
