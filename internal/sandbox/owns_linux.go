package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// sighting is where an open file seems to lie. Its name only says where to look, since anything may be renamed.
type sighting struct {
	name string
	stat unix.Stat_t
}

// sight has no name for a file that cannot be seen, which then lies in no folder.
func sight(file *os.File) (seen sighting) {
	if unix.Fstat(int(file.Fd()), &seen.stat) == nil {
		seen.name = nameOf(file)
	}
	return seen
}

// nameOf is empty if the name cannot be read.
func nameOf(file *os.File) string {
	name, _ := os.Readlink(procPath(file))
	return name
}

// owns reports whether a file lies in a writable folder, or in none at all.
func (j *jail) owns(file *os.File) bool {
	seen := sight(file)
	kind := seen.stat.Mode & unix.S_IFMT
	deleted := seen.stat.Nlink == 0 && strings.HasSuffix(seen.name, " (deleted)")
	nameless := !filepath.IsAbs(seen.name) && (kind == unix.S_IFIFO || kind == unix.S_IFSOCK)
	return seen.name != "" && (deleted || nameless || j.inOwnFolder(seen))
}

func (j *jail) inOwnFolder(seen sighting) bool {
	inWritable := slices.ContainsFunc(j.writable, func(folder *os.File) bool { return seen.liesIn(folder, 0) })
	return inWritable || j.inScratch(seen)
}

// inScratch reports whether a file is one of the box's own in /tmp or /dev/shm.
func (j *jail) inScratch(seen sighting) bool {
	// Other mounts in a scratch folder are the host's.
	inMounted := func(folder *os.File) bool { return seen.liesIn(folder, unix.RESOLVE_NO_XDEV) }
	inShared := func(shared *sharedFolder) bool { return shared.holds(seen) }
	return slices.ContainsFunc(j.scratch, inMounted) || slices.ContainsFunc(j.shared, inShared)
}

// liesIn finds the same file again from the folder. The file must still be open, or another could have its inode.
func (s sighting) liesIn(folder *os.File, resolve uint64) bool {
	path, ok := s.pathFrom(folder)
	if !ok {
		return false
	}
	again, err := openDescriptor(folder, path, unix.O_NOFOLLOW, resolve|unix.RESOLVE_BENEATH|unix.RESOLVE_NO_SYMLINKS)
	if err != nil {
		return false
	}
	defer unix.Close(again)
	var stat unix.Stat_t
	return unix.Fstat(again, &stat) == nil && stat.Dev == s.stat.Dev && stat.Ino == s.stat.Ino
}

// pathFrom returns the name that the file seems to have under a folder.
func (s sighting) pathFrom(folder *os.File) (string, bool) {
	root := folder.Name()
	if !within(s.name, root) {
		root = nameOf(folder) // it has been renamed, or was opened through a link
	}
	if root == "" || !within(s.name, root) {
		return "", false
	}
	return filepath.Join(".", s.name[len(root):]), true
}

func sameFile(a, b *os.File) bool {
	first, firstErr := a.Stat()
	second, secondErr := b.Stat()
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// procPath names an open file, whatever has become of its path.
func procPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }
