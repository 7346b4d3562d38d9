package sandbox

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	readRights   = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	deviceRights = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev
	fileRights   = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate
	writeRights  = fileRights | ll.AccessFSReadDir | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir | ll.AccessFSRefer |
		ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSMakeSym | ll.AccessFSMakeFifo | ll.AccessFSMakeSock |
		ll.AccessFSResolveUnix
)

func landlockVersion() int {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
}

// landlockConfig names exactly what the version can enforce. The library's best
// effort is of no use here: it succeeds where nothing is enforced.
func landlockConfig(p policy) landlock.Config {
	config := landlock.Config{HandledAccessFS: landlock.V2.HandledAccessFS}
	if p.Landlock >= landlockTruncate {
		config.HandledAccessFS |= ll.AccessFSTruncate
	}
	if p.Landlock >= landlockDevices {
		config.HandledAccessFS |= ll.AccessFSIoctlDev
	}
	if p.Landlock >= landlockSockets {
		config.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	if p.Landlock >= landlockScopes {
		config.Scoped = ll.ScopeSignal
		// A private network has abstract sockets of its own, which the box's
		// commands share. The scope would part them from each other.
		if !p.privateNetwork() {
			config.Scoped |= ll.ScopeAbstractUnixSocket
		}
	}
	return config
}

// newRuleset binds the rules to the files that the paths name now, whatever
// those paths come to name later.
func newRuleset(p policy, read readable, writable []string) (*os.File, error) {
	config := landlockConfig(p)
	allow := func(rights landlock.AccessFSSet, paths ...string) landlock.Rule {
		return landlock.PathAccess(rights&config.HandledAccessFS, paths...).IgnoreIfMissing()
	}
	rules := []landlock.Rule{
		allow(writeRights, writable...),
		allow(deviceRights, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"),
		// A command starts with no terminal, so /dev/tty can only be one that it opened.
		allow(deviceRights, "/dev/ptmx", "/dev/tty"),
		allow(ll.AccessFSReadDir, read.listings...),
	}
	for _, path := range read.trees {
		switch info, err := os.Lstat(path); {
		case err != nil:
			// What the daemon cannot reach, its commands cannot either.
		case info.IsDir():
			rules = append(rules, allow(readRights, path))
		case info.Mode().IsRegular():
			rules = append(rules, allow(readRights&^ll.AccessFSReadDir, path))
		}
	}
	fd, _, err := config.NewRulesetFD(rules...)
	if err != nil {
		return nil, fmt.Errorf("build the sandbox's file rules: %w", err)
	}
	return os.NewFile(uintptr(fd), "ruleset"), nil
}

// allowMounts adds what the init has mounted, which has no path in the daemon.
func (j *jail) allowMounts() error {
	rights := uint64(writeRights)
	if j.policy.HostFolders {
		rights &^= ll.AccessFSResolveUnix // the broker connects instead
	}
	for _, folder := range j.scratch {
		if err := j.allow(procPath(folder), rights); err != nil {
			return err
		}
	}
	for path, rights := range map[string]uint64{
		terminalsFolder: deviceRights | ll.AccessFSReadDir,
		passwdFile:      ll.AccessFSReadFile,
	} {
		file, err := j.namespaces.open(path)
		if err != nil {
			continue
		}
		err = j.allow(procPath(file), rights)
		closeAll(file)
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *jail) allowSpare(path string, kind uint32) error {
	if kind == unix.S_IFDIR {
		return j.allow(path, writeRights)
	}
	return j.allow(path, fileRights)
}

func (j *jail) allow(path string, rights uint64) error {
	return addRule(j.ruleset, path, rights&uint64(landlockConfig(j.policy).HandledAccessFS))
}

// addRule binds rights to the file that a path names now, for commands that start later.
func addRule(ruleset *os.File, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err == nil {
		rule := ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}
		err = ll.LandlockAddPathBeneathRule(int(ruleset.Fd()), &rule, 0)
		_ = unix.Close(fd)
	}
	return os.NewSyscallError("landlock_add_rule", err)
}
