package vcs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"
)

const (
	// backdating keeps an edit from sharing its second with the file that it
	// replaces: git and Python take the same size and second for the same content.
	backdating = 2 * time.Second
	// maxWriters is small because each holds its own copy of the packs' indexes.
	maxWriters = 3
)

// filling is what git's index must know of the files that were written.
type filling struct {
	modified time.Time
	mu       sync.Mutex
	sizes    map[plumbing.Hash]int64
}

// writeAll writes several folders at once, since unpacking takes as long as writing.
func (m *Mirror) writeAll(ctx context.Context, root *os.Root, files map[string]entry) (*filling, error) {
	filled := &filling{modified: time.Now().Add(-backdating).Truncate(time.Second), sizes: make(map[plumbing.Hash]int64, len(files))}
	folders := byFolder(files)
	made := make(chan string, len(folders))
	writers, ctx := errgroup.WithContext(ctx)
	writers.Go(func() error {
		defer close(made)
		for _, dir := range slices.Sorted(maps.Keys(folders)) {
			if err := cmp.Or(ctx.Err(), root.MkdirAll(dir, 0o755)); err != nil {
				return err
			}
			made <- dir
		}
		return nil
	})
	for range min(runtime.GOMAXPROCS(0), maxWriters, len(folders)) {
		writers.Go(func() error {
			objects := m.openForMany()
			defer objects.close()
			for dir := range made {
				if err := filled.writeFiles(ctx, objects, root, dir, folders[dir]); err != nil {
					return fmt.Errorf("in the folder %s: %w", dir, err)
				}
			}
			return nil
		})
	}
	if err := writers.Wait(); err != nil {
		return nil, err
	}
	// Links come last, so that none can be in a path.
	for name, file := range files {
		if !file.isFile() {
			size, err := m.objects().write(root, name, file)
			if err != nil {
				return nil, err
			}
			filled.sizes[file.hash] = size
		}
	}
	return filled, nil
}

// writeFiles opens dir once for all its files. A Root would open each part of each path.
func (f *filling) writeFiles(ctx context.Context, objects stores, root *os.Root, dir string, files map[string]entry) error {
	folder, err := root.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	for name, file := range files {
		if !file.isFile() {
			continue
		}
		size, err := objects.write(folder, name, file)
		if err := cmp.Or(ctx.Err(), err, folder.Chtimes(name, f.modified, f.modified)); err != nil {
			return err
		}
		f.mu.Lock()
		f.sizes[file.hash] = size
		f.mu.Unlock()
	}
	return nil
}

// byFolder files each entry under its folder and its name there.
func byFolder(files map[string]entry) map[string]map[string]entry {
	folders := map[string]map[string]entry{}
	for name, file := range files {
		dir := path.Dir(name)
		if folders[dir] == nil {
			folders[dir] = map[string]entry{}
		}
		folders[dir][path.Base(name)] = file
	}
	return folders
}
