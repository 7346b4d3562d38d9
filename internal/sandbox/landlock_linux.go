package sandbox

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

const (
	readRights   = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	deviceRights = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev
	sharedRights = ll.AccessFSReadFile | ll.AccessFSReadDir | ll.AccessFSWriteFile | ll.AccessFSTruncate |
		ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir
	writeRights = readRights | sharedRights | ll.AccessFSMakeSym | ll.AccessFSMakeFifo | ll.AccessFSMakeSock |
		ll.AccessFSRefer | ll.AccessFSResolveUnix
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
		allow(sharedRights, "/dev/shm"),
		allow(deviceRights, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"),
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
