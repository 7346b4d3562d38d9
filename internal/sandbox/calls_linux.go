package sandbox

import (
	"encoding/binary"
	"maps"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// fileCall is a system call that the broker makes in a command's place. The
// daemon may be root, so a change must not do more than the command could have.
type fileCall struct {
	find   finder
	change change
}

// handle opens the file, sees where it lies and makes the change itself. Landlock
// has no say in a file's mode, owner, times or attributes, and a call that was
// checked and then let through could have its path swapped in between.
func (call fileCall) handle(j *jail, c *caller) error {
	file, err := call.find(c)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.stillWaits(); err != nil {
		return err
	}
	// A second look forgives a file that was renamed during the first.
	for range 2 {
		if j.owns(file) {
			return call.change(c, file)
		}
	}
	return unix.EPERM
}

// The numbers that make a finder or a change are positions of arguments.
type (
	finder func(*caller) (*os.File, error)
	change func(*caller, *os.File) error
)

const (
	noFlags = -1
	// attributeLimit is the kernel's XATTR_SIZE_MAX.
	attributeLimit = 64 << 10
)

func fileCalls(p policy) map[uint32]fileCall {
	calls := map[uint32]fileCall{
		unix.SYS_FCHMOD:       {byFile, setMode(1)},
		unix.SYS_FCHMODAT:     {byPathAt(noFlags), setMode(2)},
		unix.SYS_FCHMODAT2:    {byPathAt(3), setMode(2)},
		unix.SYS_FCHOWN:       {byFile, setOwner(1)},
		unix.SYS_FCHOWNAT:     {byPathAt(4), setOwner(2)},
		unix.SYS_SETXATTR:     {byPath(0), setAttribute},
		unix.SYS_LSETXATTR:    {byPath(unix.AT_SYMLINK_NOFOLLOW), setAttribute},
		unix.SYS_FSETXATTR:    {byFile, setAttribute},
		unix.SYS_REMOVEXATTR:  {byPath(0), removeAttribute},
		unix.SYS_LREMOVEXATTR: {byPath(unix.AT_SYMLINK_NOFOLLOW), removeAttribute},
		unix.SYS_FREMOVEXATTR: {byFile, removeAttribute},
	}
	maps.Copy(calls, olderFileCalls())
	// Whatever unpacks files makes this call for each. Read-only mounts refuse it at no cost.
	if !p.Sealed {
		calls[unix.SYS_UTIMENSAT] = fileCall{byFileOrPathAt(3), setTimes(2, nanoseconds)}
	}
	if p.Landlock < landlockTruncate {
		calls[unix.SYS_TRUNCATE] = fileCall{byPath(0), setSize}
	}
	return calls
}

func byFile(c *caller) (*os.File, error) {
	if c.number(0) < 0 {
		return nil, unix.EBADF
	}
	return c.file(c.number(0))
}

func byPath(flags int) finder {
	return func(c *caller) (*os.File, error) { return c.resolve(unix.AT_FDCWD, 0, flags) }
}

func byPathAt(flags int) finder {
	return func(c *caller) (*os.File, error) {
		if flags == noFlags {
			return c.resolve(c.number(0), 1, 0)
		}
		return c.resolve(c.number(0), 1, c.number(flags))
	}
}

func byFileOrPathAt(flags int) finder {
	return func(c *caller) (*os.File, error) {
		if c.args[1] == 0 {
			return byFile(c)
		}
		return byPathAt(flags)(c)
	}
}

func setMode(argument int) change {
	return func(c *caller, file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		mode := uint32(c.args[argument]) & 0o7777
		switch {
		case info.Mode()&os.ModeSymlink != 0:
			return unix.EOPNOTSUPP
		case !info.IsDir():
			// Outside the box such a program would run as the daemon's user.
			mode &^= unix.S_ISUID | unix.S_ISGID
		}
		return unix.Chmod(procPath(file), mode)
	}
}

// setOwner has nothing to do: the caller's files are its own, and it may not give them away.
func setOwner(argument int) change {
	return func(c *caller, _ *os.File) error {
		uid, gid := c.number(argument), c.number(argument+1)
		ownUID, ownGID := os.Geteuid(), os.Getegid()
		if c.policy.Namespaces {
			ownUID, ownGID = nobody, nobody
		}
		if uid != -1 && uid != ownUID || gid != -1 && gid != ownGID {
			return unix.EPERM
		}
		return nil
	}
}

// The units in which calls give the fraction of a time.
const (
	nanoseconds  = time.Nanosecond
	microseconds = time.Microsecond
	noFraction   = time.Second
)

func setTimes(argument int, unit time.Duration) change {
	return func(c *caller, file *os.File) error {
		times := []unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
		if c.args[argument] != 0 {
			size := 16
			if unit == noFraction {
				size = 8
			}
			data, err := c.bytes(argument, 2*size)
			if err != nil {
				return err
			}
			for i := range times {
				times[i] = unix.Timespec{Sec: int64(binary.NativeEndian.Uint64(data[i*size:]))}
				if unit != noFraction {
					times[i].Nsec = int64(binary.NativeEndian.Uint64(data[i*size+8:])) * int64(unit)
				}
			}
		}
		return unix.UtimesNanoAt(int(file.Fd()), "", times, unix.AT_EMPTY_PATH)
	}
}

// attributeName admits only the user's own attributes: others grant rights.
// Programs that copy files take this error for a file system without them.
func attributeName(c *caller) (string, error) {
	name, err := c.text(1)
	if err == nil && !strings.HasPrefix(name, "user.") {
		err = unix.EOPNOTSUPP
	}
	return name, err
}

func setAttribute(c *caller, file *os.File) error {
	name, err := attributeName(c)
	if err != nil {
		return err
	}
	if c.args[3] > attributeLimit {
		return unix.E2BIG
	}
	value, err := c.bytes(2, int(c.args[3]))
	if err != nil {
		return err
	}
	return unix.Setxattr(procPath(file), name, value, c.number(4))
}

func removeAttribute(c *caller, file *os.File) error {
	name, err := attributeName(c)
	if err != nil {
		return err
	}
	return unix.Removexattr(procPath(file), name)
}

func setSize(c *caller, file *os.File) error {
	if c.args[1] > c.fileBytes {
		return unix.EFBIG
	}
	return unix.Truncate(procPath(file), int64(c.args[1]))
}
