package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// brokeredOpenFlags each send an open to the broker of a box without mounts.
	// A plain read has none of them, and so costs nothing.
	brokeredOpenFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_DIRECTORY | unix.O_NOCTTY
	// keptOpenFlags are those that the daemon passes on when it opens a file for a command.
	keptOpenFlags = unix.O_ACCMODE | unix.O_APPEND | unix.O_NONBLOCK | unix.O_SYNC
	// terminalMajor is the device number of the side of a pseudo-terminal that programs run on.
	terminalMajor = 136
)

// openFile is for a call whose flags and mode follow its path.
func openFile(at pathArgument) handler {
	return func(j *jail, c *caller) error { return j.open(c, at, c.number(at.path+1), c.number(at.path+2)) }
}

func (j *jail) open(c *caller, at pathArgument, flags, mode int) error {
	dir, path, err := at.read(c)
	if err != nil || path == "" || flags&unix.O_PATH != 0 {
		return errGoAhead
	}
	if flags&unix.O_DIRECTORY != 0 || flags&brokeredOpenFlags == 0 {
		return j.openFolder(c, dir, path, flags, mode)
	}
	if strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/") {
		if err := j.openTerminal(c, path, flags); !errors.Is(err, errGoAhead) {
			return err
		}
	}
	if flags&unix.O_CREAT == 0 || strings.HasSuffix(path, "/") {
		return errGoAhead
	}
	e, ok := j.entryAt(c, dir, path)
	if !ok {
		return errGoAhead
	}
	// A child that the daemon forked now would hold the file open, and a program in it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var file *os.File
	err = e.change(func() error {
		return e.create(c, unix.S_IFREG, mode, func(spare string) (err error) {
			file, err = openFor(spare, flags&keptOpenFlags|unix.O_TRUNC, 0)
			return err
		})
	})
	defer closeAll(file)
	switch {
	case errors.Is(err, unix.EEXIST):
		return errGoAhead
	case err != nil:
		return err
	}
	return c.give(file, flags)
}

// openFolder lets a shared folder be listed, and hold files with no name. A
// Landlock rule for that would reach into every folder under it.
func (j *jail) openFolder(c *caller, dir int, path string, flags, mode int) error {
	stat := os.Stat
	if flags&unix.O_NOFOLLOW != 0 {
		stat = os.Lstat
	}
	shared := j.sharedAt(c, dir, path, stat)
	if shared == nil {
		return errGoAhead
	}
	file, err := openFor(shared.dir.Name(), flags&(keptOpenFlags|unix.O_TMPFILE)|unix.O_EXCL, mode&0o700)
	if err != nil {
		return err
	}
	defer file.Close()
	return c.give(file, flags)
}

// openFor opens a file that a command will get. os.OpenFile would change its flags.
func openFor(path string, flags, mode int) (*os.File, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NOCTTY, uint32(mode))
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// openTerminal opens a pseudo-terminal whose master is in the box. Landlock
// could only grant all of /dev/pts, with the terminals of people and of other boxes.
func (j *jail) openTerminal(c *caller, path string, flags int) error {
	// Held first, this cannot become a later terminal with the same number.
	held, err := c.lookUp(unix.AT_FDCWD, path, 0)
	if err != nil {
		return errGoAhead
	}
	defer held.Close()
	var stat unix.Stat_t
	if unix.Fstat(int(held.Fd()), &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFCHR {
		return errGoAhead
	}
	number := int(unix.Minor(stat.Rdev))
	// Another mount of /dev/pts counts from zero too.
	usual, err := openPath(nil, terminalPath(number), 0, 0)
	defer closeAll(usual)
	if err != nil || unix.Major(stat.Rdev) != terminalMajor || !sameFile(held, usual) || !j.holdsMaster(c, number) {
		return errGoAhead
	}
	file, err := openFor(procPath(held), flags&keptOpenFlags, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return c.give(file, flags)
}

// openPeer answers TIOCGPTPEER, which opens a terminal by its master.
func (j *jail) openPeer(c *caller) error {
	number, err := masterNumber(c.thread, fmt.Sprint(c.number(0)))
	if err != nil {
		return errGoAhead
	}
	return j.openTerminal(c, terminalPath(number), c.number(2))
}

func terminalPath(number int) string { return fmt.Sprintf("%s/%d", terminalsFolder, number) }

func masterNumber(pid int, fd string) (int, error) {
	return procNumber(fmt.Sprintf("/proc/%d/fdinfo/%s", pid, fd), "tty-index", 10)
}

func (j *jail) holdsMaster(c *caller, number int) bool {
	first := c.keeper
	if j.namespaces != nil {
		first = j.namespaces.init.Process.Pid
	}
	for _, process := range descendants(first) {
		fds, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fdinfo", process.pid))
		for _, fd := range fds {
			if found, err := masterNumber(process.pid, fd.Name()); err == nil && found == number {
				return true
			}
		}
	}
	return false
}
