package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const terminalsFolder = "/dev/pts"

// mountOwn runs in the init. It covers the host's scratch folders, terminals and
// list of users with the box's own, and enters the workspace.
func mountOwn(plan mountPlan) error {
	// What is to show through must be taken hold of before it is covered.
	held := make([]*os.File, len(plan.Kept))
	defer closeAll(held...)
	for i, kept := range plan.Kept {
		var err error
		// What the init cannot reach, commands cannot either.
		held[i], err = kept.hold()
		if err != nil && kept.Writable {
			return err
		}
	}
	if plan.Sealed {
		if err := sealHost(plan.Reopened); err != nil {
			return err
		}
	}
	for _, folder := range plan.Scratch {
		if err := mountEmpty(folder, "mode=1777"); err != nil {
			return err
		}
	}
	if err := plan.putBack(held); err != nil {
		return err
	}
	const options = "newinstance,ptmxmode=0666,mode=0620"
	if err := unix.Mount("devpts", terminalsFolder, "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, options); err != nil {
		return os.NewSyscallError("mount", err)
	}
	if err := plan.mountPasswd(); err != nil {
		return err
	}
	return os.Chdir(plan.Dir)
}

// sealHost makes every mount read-only, and then attaches the given paths again.
// The kernel itself then guards the times of files, in which Landlock has no say.
func sealHost(kept []keptPath) (err error) {
	held := make([]*os.File, len(kept))
	defer closeAll(held...)
	for i, each := range kept {
		if held[i], err = each.hold(); err != nil {
			return err
		}
	}
	// What the host mounts later would otherwise appear here, and be writable.
	sealed := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY, Propagation: unix.MS_PRIVATE}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &sealed); err != nil {
		return os.NewSyscallError("mount_setattr", err)
	}
	// Where a box cannot mount its own, the starter writes its OOM score to this one.
	_ = unix.MountSetattr(unix.AT_FDCWD, "/proc", 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	for i, each := range kept {
		if err := attach(held[i], each.Path); err != nil {
			return err
		}
	}
	return nil
}

func mountEmpty(folder, options string) error {
	return os.NewSyscallError("mount", unix.Mount("tmpfs", folder, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options))
}

// hold returns a mount of the path that is attached nowhere. In a scratch folder Landlock
// gives it that folder's rights, so the mount has to refuse writes.
func (k keptPath) hold() (*os.File, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, k.Path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return nil, os.NewSyscallError("open_tree", err)
	}
	mount := os.NewFile(uintptr(fd), k.Path)
	attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NODEV | unix.MOUNT_ATTR_NOSUID, Propagation: unix.MS_PRIVATE}
	if !k.Writable {
		attributes.Attr_set |= unix.MOUNT_ATTR_RDONLY
	}
	if err := unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attributes); err != nil {
		closeAll(mount)
		return nil, os.NewSyscallError("mount_setattr", err)
	}
	return mount, nil
}

// putBack attaches the held mounts and makes the links. The folders on the way to
// them end up read-only: a write beside the workspace fails, as anywhere else.
func (p mountPlan) putBack(held []*os.File) error {
	var tops []string
	makeParent := func(path string) error {
		if top := p.top(path); top != path && !exists(top) {
			tops = append(tops, top)
			if err := errors.Join(os.Mkdir(top, 0o755), mountEmpty(top, "mode=755")); err != nil {
				return err
			}
		}
		return os.MkdirAll(filepath.Dir(path), 0o755)
	}
	for i, kept := range p.Kept {
		if held[i] == nil {
			continue
		}
		if err := makeParent(kept.Path); err != nil {
			return err
		}
		if err := attach(held[i], kept.Path); err != nil {
			return err
		}
	}
	for _, link := range p.Links {
		if _, err := os.Lstat(link.Path); errors.Is(err, fs.ErrNotExist) && makeParent(link.Path) == nil {
			_ = os.Symlink(link.Target, link.Path) // without it, only this name for the path is lost
		}
	}
	for _, top := range tops {
		err := unix.MountSetattr(unix.AT_FDCWD, top, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		if err != nil {
			return os.NewSyscallError("mount_setattr", err)
		}
	}
	return nil
}

func attach(mount *os.File, path string) error {
	info, err := mount.Stat()
	switch {
	case err != nil || exists(path):
	case info.IsDir():
		err = os.Mkdir(path, 0o755)
	default:
		err = os.WriteFile(path, nil, 0o644)
	}
	if err != nil {
		return err
	}
	err = unix.MoveMount(int(mount.Fd()), "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
	return os.NewSyscallError("move_mount", err)
}

// mountPasswd gives the box's user its home, for programs that do not read HOME.
func (p mountPlan) mountPasswd() error {
	if !exists(passwdFile) || len(p.Scratch) == 0 || strings.ContainsAny(p.Home, ":\n") {
		return nil
	}
	var text []byte
	for _, user := range users(p.Home) {
		text = fmt.Appendln(text, strings.Join(user, ":"))
	}
	own := filepath.Join(p.Scratch[0], ".autofixd-passwd")
	defer os.Remove(own)
	if err := os.WriteFile(own, text, 0o644); err != nil {
		return err
	}
	mount, err := keptPath{Path: own}.hold()
	if err != nil {
		return err
	}
	defer mount.Close()
	target, err := filepath.EvalSymlinks(passwdFile)
	if err != nil {
		return err
	}
	return attach(mount, target)
}

// mountProc makes /proc show the caller's PID namespace. A container that hides
// parts of /proc refuses this even where it allows other mounts.
func mountProc() error {
	return os.NewSyscallError("mount",
		unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""))
}

// showOwnProcesses runs in a keeper. Each mount of /proc is new to Landlock.
func showOwnProcesses(ruleset *os.File) error {
	if err := mountProc(); err != nil {
		return err
	}
	return addRule(ruleset, "/proc", ll.AccessFSReadFile|ll.AccessFSReadDir)
}
