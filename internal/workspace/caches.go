package workspace

import (
	"bytes"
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
	return []string{
		".cache/go-build", ".cache/golangci-lint", ".cache/staticcheck", ".cache/ccache", ".cache/sccache",
		".cache/python-bytecode",
	}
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

func allCaches() []string { return slices.Concat(buildCaches(), downloadCaches()) }

// lintCaches lie in the project's folder. Each tool compares its cache with the files before it trusts it.
// ESLint's is not among them: it takes a file for clean although one that it imports has changed.
func lintCaches() []string {
	return []string{".mypy_cache", ".ruff_cache", ".stylelintcache", "tsconfig.tsbuildinfo"}
}

// keepBuildCaches is for a copy in which only the base's own code has run.
func (p *Prepared) keepBuildCaches() error {
	p.originals = nil
	err := moveCaches(buildCaches(), p.path(currentDir, homeDir), p.path(preparedDir, homeDir))
	dir := path.Clean(p.settings.Commands.Dir)
	if !isOwnFolder(p.path(currentDir, repoDir), dir) || !isOwnFolder(p.path(preparedDir, repoDir), dir) {
		return err
	}
	for _, name := range lintCaches() {
		from, to := p.path(currentDir, repoDir, dir, name), p.path(preparedDir, repoDir, dir, name)
		if err == nil && !p.clone.Tracks(path.Join(dir, name)) && standsAlone(from) {
			err = errors.Join(removeAll(to), os.Rename(from, to))
		}
	}
	return err
}

// standsAlone is false where there is no cache, and for TypeScript's once it stands for
// files that were written: without them, a build would take itself for done.
func standsAlone(cache string) bool {
	info, err := os.Lstat(cache)
	if err != nil || filepath.Ext(cache) != ".tsbuildinfo" || !info.Mode().IsRegular() {
		return err == nil && (info.IsDir() || info.Mode().IsRegular())
	}
	content, _ := os.ReadFile(cache)
	return bytes.Contains(content, []byte(`"affectedFilesPendingEmit"`))
}

// trimCaches deletes the oldest of the last preparation's caches, until the rest keep to the limit.
func (p *Prepared) trimCaches(last record) error {
	home := p.path(preparedDir, homeDir)
	names := cachesIn(home, allCaches())
	p.record.Filled = map[string]time.Time{}
	for _, name := range names {
		p.record.Filled[name] = cmp.Or(last.Filled[name], time.Now())
	}
	slices.SortStableFunc(names, func(a, b string) int { return p.record.Filled[b].Compare(p.record.Filled[a]) })
	room := p.settings.CacheBytes
	for _, name := range names {
		if size := sizeOf(filepath.Join(home, name)); size <= room {
			room -= size
			continue
		}
		// A cache goes whole, since its tool may not notice that a part is missing.
		delete(p.record.Filled, name)
		if err := removeAll(filepath.Join(home, name)); err != nil {
			return err
		}
	}
	return nil
}

// cachesIn returns those of the names that a home has.
func cachesIn(home string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !isOwnFolder(home, name) })
}

// swap moves a folder, and puts in its place whatever was at the target.
func swap(from, to string) error {
	aside := from + ".swapped"
	if err := removeAll(aside); err != nil {
		return err
	}
	if os.Rename(to, aside) != nil {
		return errors.Join(removeAll(to), os.Rename(from, to))
	}
	return errors.Join(os.Rename(from, to), os.Rename(aside, from))
}

// moveCaches leaves those that it replaces in the other home, where most of their files can stay for the next copy.
func moveCaches(names []string, from, to string) error {
	for _, name := range names {
		if !isOwnFolder(from, name) || !makeOwnFolder(to, path.Dir(name)) {
			continue
		}
		// One that setup has locked cannot be moved, and is filled again.
		err := swap(filepath.Join(from, name), filepath.Join(to, name))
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
func isFolder(path string) bool { return statusAt(path).isFolder() }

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
