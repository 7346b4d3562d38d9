package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/system/disk"
)

const (
	tmpFolder = "/tmp"
	shmFolder = "/dev/shm"
)

// mountPlan is what the daemon tells the init to mount.
type mountPlan struct {
	Dir, Home string
	// Scratch are the folders that programs write by name. Each gets an empty one over it.
	Scratch []string
	// Kept and Links are what the box was given inside those, outermost first.
	Kept  []keptPath
	Links []keptLink
	// Sealed makes the rest of the host read-only, and then mounts Reopened over it, outermost first.
	Sealed   bool
	Reopened []keptPath
}

type keptPath struct {
	Path     string
	Writable bool
}

type keptLink struct{ Path, Target string }

func planMounts(spec Spec, env []string, read readable) mountPlan {
	writable := realPaths(spec.writable())
	p := mountPlan{Dir: spec.Dir, Home: spec.Home}
	for _, folder := range realPaths([]string{tmpFolder, shmFolder}) {
		if isFolder(folder) && !withinAny(folder, writable) {
			p.Scratch = append(p.Scratch, folder)
		}
	}
	given := slices.Concat(writable, read.trees)
	for _, folder := range p.Scratch {
		if withinAny(folder, read.trees) {
			given = append(given, children(folder, fs.ModeDir, 0)...)
		}
	}
	slices.Sort(given)
	given = slices.Compact(given)
	for _, path := range given {
		if p.top(path) != "" && exists(path) && (slices.Contains(writable, path) || !withinAny(path, writable)) {
			p.Kept = append(p.Kept, keptPath{path, slices.Contains(writable, path)})
		}
	}
	p.keepLinks(given, slices.Concat(spec.writable(), spec.Read, namedPaths(env)))
	p.seal(writable, spec.Parent)
	return p
}

// seal needs one mount to serve all the folders outside the scratch ones. No link or
// rename crosses from one mount to another, and uv and pnpm link from their caches.
func (p *mountPlan) seal(writable []string, parent string) {
	outside := slices.DeleteFunc(slices.Clone(writable), func(folder string) bool { return withinAny(folder, p.Scratch) })
	if parent != "" {
		parent = disk.RealPath(parent)
	}
	p.Sealed = !slices.ContainsFunc(outside, func(folder string) bool { return filepath.Dir(folder) != parent })
	if !p.Sealed || len(outside) == 0 {
		return
	}
	p.Reopened = []keptPath{{Path: parent, Writable: true}}
	for _, entry := range children(parent, fs.ModeDir, 0) {
		if !slices.Contains(outside, entry) {
			p.Reopened = append(p.Reopened, keptPath{Path: entry})
		}
	}
}

// keepLinks finds the links by which the given paths, which are real, are also known.
func (p *mountPlan) keepLinks(given, named []string) {
	var candidates []string
	searched := map[string]bool{}
	for _, kept := range p.Kept {
		for dir := filepath.Dir(kept.Path); withinAny(dir, p.Scratch) && !searched[dir]; dir = filepath.Dir(dir) {
			searched[dir] = true
			candidates = append(candidates, children(dir, fs.ModeSymlink)...)
		}
	}
	for _, path := range named {
		for ; filepath.IsAbs(path) && path != "/"; path = filepath.Dir(path) {
			candidates = append(candidates, filepath.Join(disk.RealPath(filepath.Dir(path)), filepath.Base(path)))
		}
	}
	for _, path := range candidates {
		inKept := slices.ContainsFunc(p.Kept, func(kept keptPath) bool { return within(path, kept.Path) })
		if p.top(path) == "" || inKept {
			continue
		}
		target, err := filepath.EvalSymlinks(path)
		related := func(other string) bool { return within(target, other) || within(other, target) }
		if err == nil && target != path && slices.ContainsFunc(given, related) {
			p.Links = append(p.Links, keptLink{path, target})
		}
	}
}

// top returns the entry of a scratch folder that is or holds path, if there is one.
func (p mountPlan) top(path string) string {
	for _, folder := range p.Scratch {
		if rest, ok := strings.CutPrefix(path, folder+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// showsHostFolders reports whether a folder that the box may only read lies in a
// scratch folder. A socket in it would get the scratch folder's rights.
func (p mountPlan) showsHostFolders() bool {
	return slices.ContainsFunc(p.Kept, func(kept keptPath) bool { return !kept.Writable && isFolder(kept.Path) })
}

// children returns the paths of a folder's entries of the given types.
func children(folder string, types ...fs.FileMode) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if slices.Contains(types, entry.Type()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
