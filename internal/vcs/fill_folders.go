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
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"golang.org/x/sync/errgroup"
)

const (
	// backdating keeps an edit from sharing its second with the file that it
	// replaces: git and Python take the same size and second for the same content.
	backdating = 2 * time.Second
	// maxWriters is small because each holds its own copy of the packs' indexes.
	maxWriters = 3
)

// writeAll writes several folders at once, since unpacking takes as long as writing.
func (m *Mirror) writeAll(ctx context.Context, root *os.Root, files map[string]entry) error {
	folders := byFolder(files)
	waiting := make(chan string, len(folders))
	// The folders come first, so that no link can be in a path.
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		if err := cmp.Or(ctx.Err(), makeFolders(root, dir)); err != nil {
			return err
		}
		waiting <- dir
	}
	close(waiting)
	filled := time.Now().Add(-backdating).Truncate(time.Second)
	writers, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), maxWriters, len(folders)) {
		writers.Go(func() error {
			objects := stores{openForMany(m.dir), openForMany(m.stagedDir())}
			defer objects[0].Close()
			defer objects[1].Close()
			for dir := range waiting {
				err := inFolder(root, dir, folders[dir], func(folder *os.Root, name string, file entry) error {
					if err := cmp.Or(ctx.Err(), objects.write(folder, name, file)); err != nil || !file.isFile() {
						return err
					}
					return folder.Chtimes(name, filled, filled)
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return writers.Wait()
}

// openForMany returns a store for one goroutine, which keeps its packs open
// until Close. The mirror's own open a pack anew for each object.
func openForMany(dir string) *filesystem.Storage {
	return filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(8*cache.MiByte),
		filesystem.Options{LargeObjectThreshold: maxFileSize, KeepDescriptors: true})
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

// inFolder opens dir once for all its files. A Root would open each part of each path.
func inFolder(root *os.Root, dir string, files map[string]entry, use func(folder *os.Root, name string, file entry) error) error {
	folder, err := root.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	for name, file := range files {
		if err := use(folder, name, file); err != nil {
			return fmt.Errorf("in the folder %s: %w", dir, err)
		}
	}
	return nil
}
