package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// olderFileCalls are those that newer architectures left out.
func olderFileCalls() map[uint32]fileCall {
	return map[uint32]fileCall{
		unix.SYS_CHMOD:     {byPath(0), setMode(1)},
		unix.SYS_CHOWN:     {byPath(0), setOwner(1)},
		unix.SYS_LCHOWN:    {byPath(unix.AT_SYMLINK_NOFOLLOW), setOwner(1)},
		unix.SYS_UTIME:     {byPath(0), setTimes(1, noFraction)},
		unix.SYS_UTIMES:    {byPath(0), setTimes(1, microseconds)},
		unix.SYS_FUTIMESAT: {byFileOrPathAt(noFlags), setTimes(2, microseconds)},
	}
}

// openCalls gives the argument that holds the flags.
func openCalls() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2} }

func olderEntryCalls() map[uint32]handler {
	first, second := pathArgument{inCwd, 0}, pathArgument{inCwd, 1}
	return map[uint32]handler{
		unix.SYS_MKDIR:   makeFolder(first),
		unix.SYS_MKNOD:   makeNode(first),
		unix.SYS_SYMLINK: makeSymlink(second),
		unix.SYS_LINK:    makeLink(first, second),
		unix.SYS_RENAME:  renameEntry(first, second, noFlags),
		unix.SYS_UNLINK:  removeEntry(first, false),
		unix.SYS_RMDIR:   removeEntry(first, true),
		unix.SYS_CREAT: func(j *jail, c *caller) error {
			return j.open(c, first, unix.O_CREAT|unix.O_WRONLY, c.number(1))
		},
	}
}
