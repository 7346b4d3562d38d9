package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"autofixd/internal/job"
	"autofixd/internal/system/disk"
)

const (
	// resolv.conf is named because it is often a link into /run.
	systemPaths = "/usr /bin /sbin /lib /lib32 /lib64 /etc /etc/resolv.conf /nix/store"
	kernelPaths = "/proc /sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup /sys/kernel/mm"

	// privateDepth is how far down a root daemon looks for files that only root
	// may read, outside folders named etc. Below that lie packages' own files,
	// and looking at them all would take seconds for each box.
	privateDepth = 3
	anyDepth     = 1 << 10
)

// readable is what commands may read. Landlock can only allow, and only whole
// trees, so a tree with a hole in it is given entry by entry.
type readable struct {
	// trees are files, and folders with all that is under them.
	trees []string
	// listings are folders whose names, at any depth, may be listed.
	listings []string
}

func readablePaths(spec Spec, env []string) (readable, error) {
	deny, writable := realPaths(spec.Deny), realPaths(spec.writable())
	for _, path := range deny {
		if withinAny(path, writable) {
			return readable{}, &job.Problem{
				Kind:   job.Misconfigured,
				Cause:  fmt.Sprintf("%s must be hidden from commands, but lies in a folder that they can write", path),
				Remedy: "Move it out of the work folder.",
			}
		}
	}
	// Commands decide where the links in their own folders lead.
	r := installedPaths(spec.Cache, env, deny, slices.Concat(deny, writable, spec.writable()))
	for _, path := range realPaths(append(strings.Fields(kernelPaths), spec.Read...)) {
		r.add(path, deny)
	}
	return r, nil
}

// installedPaths finds the system's folders and the toolchains.
func installedPaths(cache *Cache, env, deny, untrusted []string) readable {
	home := disk.RealPath(daemonHome())
	found := append(realPaths(strings.Fields(systemPaths)), toolchainPaths(env, func(path string) bool {
		return withinAny(path, untrusted) || within(home, path)
	})...)
	found = slices.DeleteFunc(found, func(path string) bool { return withinAny(path, deny) })
	slices.Sort(found)
	found = slices.Compact(found)

	holes := append(slices.Clone(deny), home)
	if os.Geteuid() == 0 {
		found = slices.DeleteFunc(found, isPrivateFile)
		holes = append(holes, cache.privatePaths(found, privatePaths)...)
	}
	var r readable
	for _, path := range found {
		if !slices.Contains(holes, path) && !withinAny(path, r.trees) {
			r.add(path, holes)
		}
	}
	return r
}

func (r *readable) add(path string, holes []string) {
	holes = slices.DeleteFunc(slices.Clone(holes), func(hole string) bool { return !within(hole, path) })
	if len(holes) == 0 {
		r.trees = append(r.trees, path)
		return
	}
	if slices.Contains(holes, path) {
		return
	}
	if !slices.ContainsFunc(holes, isFolder) {
		r.listings = append(r.listings, path)
	}
	// A link needs no rule: what counts is where it leads.
	for _, child := range children(path, fs.ModeDir, 0) {
		r.add(child, holes)
	}
}

// privatePaths finds what is not readable by everyone. Commands of a root
// daemon have no capability, but to the kernel they still own root's files.
func privatePaths(trees []string) []string {
	var found []string
	searched := map[string]int{}
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		if filepath.Base(dir) == "etc" {
			depth = anyDepth
		}
		if searched[dir] >= depth {
			return
		}
		searched[dir] = depth
		// Asking within the open folder is much quicker than by path, over tens of thousands of files.
		fd, err := unix.Open(dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return
		}
		folder := os.NewFile(uintptr(fd), dir)
		defer folder.Close()
		names, _ := folder.Readdirnames(-1)
		slices.Sort(names)
		for _, name := range names {
			var stat unix.Stat_t
			err := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
			isDir := stat.Mode&unix.S_IFMT == unix.S_IFDIR
			if err != nil || !isPublic(fs.FileMode(stat.Mode), isDir) {
				found = append(found, filepath.Join(dir, name))
			} else if isDir {
				search(filepath.Join(dir, name), depth-1)
			}
		}
	}
	for _, tree := range trees {
		// A toolchain that is private as a whole came from a strict umask, and
		// the modes inside it say nothing.
		if info, err := os.Stat(tree); err == nil && info.IsDir() && isPublic(info.Mode(), true) {
			search(tree, privateDepth)
		}
	}
	return found
}

func isPublic(mode fs.FileMode, isDir bool) bool {
	if isDir {
		return mode&0o005 == 0o005
	}
	return mode&0o004 != 0
}

func isPrivateFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !isPublic(info.Mode(), false)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// within reports whether path is folder or lies under it. Both are clean.
func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
}

func realPaths(paths []string) []string {
	var real []string
	for _, path := range paths {
		if path != "" {
			real = append(real, disk.RealPath(path))
		}
	}
	return real
}
