package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	readRight   = 0o400
	listRights  = 0o500
	ownerRights = 0o700
	// copiedRights leave out the bits by which a program would run as the daemon's user.
	copiedRights = 0o777
)

// stamp changes with anything that is done to a file. No command can set a time of change.
type stamp struct {
	inode   uint64
	changed int64
}

// status is what the file system says of a name. It is zero where there is nothing.
type status struct {
	stamp
	kind, rights   uint32
	size, modified int64
	// shared is set for a file that has another name too.
	shared bool
}

func (s status) exists() bool   { return s.kind != 0 }
func (s status) isFolder() bool { return s.kind == unix.S_IFDIR }
func (s status) isLink() bool   { return s.kind == unix.S_IFLNK }

// statusAt is zero for what cannot be reached.
func statusAt(path string) status {
	found, _ := byPath().status(path)
	return found
}

// folder is an open one. Asking in it by name spares the kernel a walk along the whole path.
type folder struct {
	*os.File
	fd   int
	path string
}

// byPath stands for a folder where the names are whole paths.
func byPath() folder { return folder{fd: unix.AT_FDCWD} }

func openFolder(path string) (folder, error) {
	file, err := byPath().open(path, unix.O_DIRECTORY, 0)
	if err != nil {
		return folder{}, err
	}
	return folder{file, int(file.Fd()), path}, nil
}

func (f folder) pathOf(name string) string { return filepath.Join(f.path, name) }

// failed gives an error, if there is one, its path.
func (f folder) failed(doing, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: doing, Path: f.pathOf(name), Err: err}
}

// uninterrupted is for network file systems, on which the runtime's own signals can end a call.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (f folder) open(name string, flags int, rights uint32) (*os.File, error) {
	var fd int
	err := uninterrupted(func() (err error) {
		fd, err = unix.Openat(f.fd, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, rights)
		return err
	})
	if err != nil {
		return nil, f.failed("open", name, err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (f folder) names() ([]string, error) {
	names, err := f.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}

func (f folder) status(name string) (status, error) {
	var stat unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstatat(f.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	if err != nil {
		return status{}, f.failed("stat", name, err)
	}
	const allRights = 0o7777
	mode := uint32(stat.Mode) //nolint:unconvert // it is narrower on macOS
	return status{
		stamp: stamp{stat.Ino, stat.Ctim.Nano()}, kind: mode & unix.S_IFMT, rights: mode & allRights,
		size: stat.Size, modified: stat.Mtim.Nano(), shared: mode&unix.S_IFMT != unix.S_IFDIR && stat.Nlink > 1,
	}, nil
}

func (f folder) remove(name string, there status) error {
	switch {
	case !there.exists():
		return nil
	case there.isFolder():
		return removeAll(f.pathOf(name))
	}
	return f.failed("remove", name, unix.Unlinkat(f.fd, name, 0))
}

// setRights returns the new status. The name must not be a link's.
func (f folder) setRights(name string, rights uint32) (status, error) {
	if err := unix.Fchmodat(f.fd, name, rights, 0); err != nil {
		return status{}, f.failed("chmod", name, err)
	}
	return f.status(name)
}

// setModified returns the new status.
func (f folder) setModified(name string, nanoseconds int64) (status, error) {
	at := unix.NsecToTimespec(nanoseconds)
	if err := unix.UtimesNanoAt(f.fd, name, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return status{}, f.failed("set the time of", name, err)
	}
	return f.status(name)
}
