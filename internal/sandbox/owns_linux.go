package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// owns reports whether a file lies in a writable folder, or in none at all.
func (j *jail) owns(file *os.File) bool {
	var stat unix.Stat_t
	name, err := os.Readlink(procPath(file))
	if err != nil || unix.Fstat(int(file.Fd()), &stat) != nil {
		return false
	}
	kind := stat.Mode & unix.S_IFMT
	deleted := stat.Nlink == 0 && strings.HasSuffix(name, " (deleted)")
	nameless := !filepath.IsAbs(name) && (kind == unix.S_IFIFO || kind == unix.S_IFSOCK)
	return deleted || nameless || j.inOwnFolder(file)
}

func (j *jail) inOwnFolder(file *os.File) bool {
	inWritable := slices.ContainsFunc(j.writable, func(folder *os.File) bool { return liesIn(file, folder, 0) })
	return inWritable || j.inScratch(file)
}

// inScratch reports whether a file is one of the box's own in /tmp or /dev/shm.
func (j *jail) inScratch(file *os.File) bool {
	// Other mounts in a scratch folder are the host's.
	inMounted := func(folder *os.File) bool { return liesIn(file, folder, unix.RESOLVE_NO_XDEV) }
	inShared := func(shared *sharedFolder) bool { return shared.holds(file) }
	return slices.ContainsFunc(j.scratch, inMounted) || slices.ContainsFunc(j.shared, inShared)
}

// liesIn uses names only to know where to look: the folders may have been renamed.
func liesIn(file, folder *os.File, resolve uint64) bool {
	path, ok := pathFrom(folder, file)
	if !ok {
		return false
	}
	again, err := openPath(folder, path, unix.O_NOFOLLOW, resolve|unix.RESOLVE_BENEATH|unix.RESOLVE_NO_SYMLINKS)
	if err != nil {
		return false
	}
	defer again.Close()
	return sameFile(file, again)
}

// pathFrom returns the name that a file seems to have under a folder.
func pathFrom(folder, file *os.File) (string, bool) {
	name, nameErr := os.Readlink(procPath(file))
	root, rootErr := os.Readlink(procPath(folder))
	if nameErr != nil || rootErr != nil || !within(name, root) {
		return "", false
	}
	return filepath.Join(".", name[len(root):]), true
}

func sameFile(a, b *os.File) bool {
	first, firstErr := a.Stat()
	second, secondErr := b.Stat()
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// procPath names an open file, whatever has become of its path.
func procPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }
