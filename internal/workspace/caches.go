package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// buildCaches are keyed by content. The rest of a home may hold a service's data
// or a test's state, which each copy needs fresh.
func buildCaches() []string {
	return []string{".cache/go-build", ".cache/golangci-lint", ".cache/staticcheck", ".cache/ccache", ".cache/sccache"}
}

// downloadCaches are where package managers keep what they have fetched. None holds what is installed.
func downloadCaches() []string {
	return []string{
		"go/pkg/mod", "go/pkg/sumdb", ".npm/_cacache", ".cache/yarn", ".yarn/berry/cache", ".local/share/pnpm/store",
		".cache/pnpm", ".cache/node/corepack", ".cache/node-gyp", ".bun/install/cache", ".cache/prisma",
		".cache/pip", ".cache/uv", ".cache/pdm", ".cache/pypoetry/cache", ".cache/pypoetry/artifacts",
		".m2/repository", ".gradle/caches/modules-2", ".gradle/wrapper", ".cargo/registry", ".cargo/git",
		".cache/composer", ".composer/cache", ".bundle/cache",
	}
}

// keepBuildCaches is for a copy in which only the base's own code has run.
func (p *Prepared) keepBuildCaches() error {
	return moveCaches(buildCaches(), p.path(currentDir, homeDir), p.path(preparedDir, homeDir))
}

// inheritCaches gives the coming setup those of the last preparation, which no model's
// command has been able to write. Where they pass the limit, the oldest are left behind.
func (p *Prepared) inheritCaches(filled map[string]time.Time) error {
	old := p.path(preparedDir, homeDir)
	names := slices.DeleteFunc(slices.Concat(buildCaches(), downloadCaches()), func(name string) bool {
		return !isOwnFolder(old, name)
	})
	p.record.Filled = map[string]time.Time{}
	for _, name := range names {
		p.record.Filled[name] = cmp.Or(filled[name], p.record.Made)
	}
	slices.SortStableFunc(names, func(a, b string) int { return p.record.Filled[b].Compare(p.record.Filled[a]) })
	room := p.settings.CacheBytes
	names = slices.DeleteFunc(names, func(name string) bool {
		// A cache goes whole, since its tool may not notice that a part is missing.
		size := sizeOf(filepath.Join(old, name))
		if size > room {
			delete(p.record.Filled, name)
			return true
		}
		room -= size
		return false
	})
	return moveCaches(names, old, p.path(currentDir, homeDir))
}

func moveCaches(names []string, from, to string) error {
	for _, name := range names {
		if !isOwnFolder(from, name) || !makeOwnFolder(to, path.Dir(name)) {
			continue
		}
		if err := removeAll(filepath.Join(to, name)); err != nil {
			return err
		}
		// One that setup has locked cannot be moved, and is filled again.
		err := os.Rename(filepath.Join(from, name), filepath.Join(to, name))
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// isOwnFolder is false if a link lies on the way from home.
func isOwnFolder(home, name string) bool {
	return name == "." || isOwnFolder(home, path.Dir(name)) && isFolder(filepath.Join(home, name))
}

// makeOwnFolder reports whether there is now such a folder, and makes none behind a link.
func makeOwnFolder(home, name string) bool {
	if name == "." {
		return true
	}
	return makeOwnFolder(home, path.Dir(name)) &&
		(os.Mkdir(filepath.Join(home, name), 0o755) == nil || isFolder(filepath.Join(home, name)))
}

// isFolder is false for a link to one.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// sizeOf leaves out what cannot be read.
func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
