package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// programFolders are the names of a folder on PATH whose parent is an installation.
	programFolders = "bin sbin shims condabin"
	// wholeMarkers show an installation with a layout of its own: Go, a JDK, conda.
	wholeMarkers = "pkg/tool lib/modules conda-meta"
	// installedParts are what is readable of any other installation, version
	// managers included. The rest can be anything: ~/.cargo holds a token.
	installedParts = `bin sbin lib lib32 lib64 libexec include share pyvenv.cfg
		shims versions version plugins installs pyenv.d rbenv.d Cellar opt`
)

// toolchains finds what the programs on PATH need in order to run.
type toolchains struct {
	// skip tells the paths that must neither be granted nor looked into.
	skip  func(path string) bool
	seen  map[string]bool
	paths []string
}

// pathVariables name, beside PATH, what is readable.
const pathVariables = toolchainVariables + " " + networkFileVariables

// namedPaths returns the paths in env that toolchainPaths starts from.
func namedPaths(env []string) (paths []string) {
	for name := range strings.FieldsSeq("PATH " + pathVariables) {
		paths = append(paths, filepath.SplitList(variable(env, name))...)
	}
	return paths
}

func toolchainPaths(env []string, skip func(path string) bool) []string {
	t := toolchains{skip: skip, seen: map[string]bool{}}
	for _, name := range strings.Fields(pathVariables) {
		for _, path := range filepath.SplitList(variable(env, name)) {
			t.add(path)
		}
	}
	for _, dir := range filepath.SplitList(variable(env, "PATH")) {
		if real, added := t.add(dir); added {
			t.addInstallation(dir)
			t.addInstallation(real)
			t.followLinks(real)
		}
	}
	return t.paths
}

// add returns the real path, and whether it may be read.
func (t *toolchains) add(path string) (string, bool) {
	if !filepath.IsAbs(path) || t.skip(filepath.Clean(path)) {
		return "", false
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil || t.skip(real) {
		return "", false
	}
	t.paths = append(t.paths, real)
	return real, true
}

func (t *toolchains) firstVisit(purpose, path string) bool {
	seen := t.seen[purpose+path]
	t.seen[purpose+path] = true
	return !seen
}

func (t *toolchains) addInstallation(programs string) {
	prefix := filepath.Dir(filepath.Clean(programs))
	if !slices.Contains(strings.Fields(programFolders), filepath.Base(programs)) || t.skip(prefix) ||
		!t.firstVisit("installation", prefix) {
		return
	}
	has := func(marker string) bool { return exists(filepath.Join(prefix, marker)) }
	if slices.ContainsFunc(strings.Fields(wholeMarkers), has) {
		t.add(prefix)
		return
	}
	for part := range strings.FieldsSeq(installedParts) {
		// ~/.local/share is where a desktop keeps its keyrings and mail.
		if part != "share" || filepath.Base(prefix) != ".local" {
			t.add(filepath.Join(prefix, part))
		}
	}
}

// followLinks adds the installations that links in a folder on PATH lead to.
func (t *toolchains) followLinks(dir string) {
	if !t.firstVisit("links", dir) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() != fs.ModeSymlink {
			continue
		}
		link := filepath.Join(dir, entry.Name())
		// Most lead to a neighbour, which has its own turn.
		if next, err := os.Readlink(link); err != nil || !strings.Contains(next, "/") {
			continue
		}
		if info, err := os.Stat(link); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		target, added := t.add(link)
		if !added {
			continue
		}
		if parent, _, isPackage := strings.Cut(target, "/node_modules/"); isPackage {
			t.add(filepath.Join(parent, "node_modules"))
		} else {
			t.addInstallation(filepath.Dir(target))
		}
	}
}
