package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"autofixd/internal/system/disk"
)

// jail is the part of a box that confines.
type jail struct {
	policy  policy
	ruleset *os.File
	// writable are the Spec's folders, and scratch the box's own /tmp and /dev/shm.
	writable, scratch []*os.File
	// shared stands in for scratch where there are no mounts.
	shared []*sharedFolder
	home   string
	// namespaces is nil where the host refuses them.
	namespaces *namespaces
}

// ownBinary still works after an upgrade has replaced the file.
func ownBinary() string { return "/proc/self/exe" }

func openJail(ctx context.Context, spec Spec, env []string, most policy, limits limits) (*jail, error) {
	j := &jail{policy: most, home: spec.Home}
	if err := j.build(ctx, spec, env, limits); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *jail) build(ctx context.Context, spec Spec, env []string, limits limits) error {
	read, err := readablePaths(spec, env)
	if err != nil {
		return err
	}
	plan := planMounts(spec, env, read)
	if err := j.startInit(ctx, plan); err != nil {
		return fmt.Errorf("start the sandbox: %w", err)
	}
	if j.writable, err = j.openAll(spec.writable()); err != nil {
		return err
	}
	if j.ruleset, err = newRuleset(j.policy, read, spec.writable()); err != nil {
		return err
	}
	if !j.policy.Mounts {
		return j.share(plan.Scratch, limits.Spares)
	}
	if j.scratch, err = j.openAll(plan.Scratch); err != nil {
		return err
	}
	return j.allowMounts()
}

// share gives the box a part in the scratch folders that it can safely have one in.
func (j *jail) share(folders []string, spares int) error {
	for _, folder := range folders {
		isTmp := folder == disk.RealPath(tmpFolder)
		// On a host, the user's other programs would trust what a command left under a name of theirs.
		if isTmp && !j.policy.Container || unix.Access(folder, unix.R_OK|unix.W_OK) != nil {
			continue
		}
		shared, err := openShared(folder, spares, j.allowSpare)
		if err != nil {
			return err
		}
		j.shared = append(j.shared, shared)
		if isTmp {
			j.policy.SharedTmp, j.policy.CrowdedTmp = true, shared.crowded
		}
	}
	return nil
}

// inContainer reports whether the daemon is apart from the host's processes.
func inContainer() bool {
	const hostProcesses = 0xEFFFFFFC // the kernel's PROC_PID_INIT_INO
	var stat unix.Stat_t
	return unix.Stat("/proc/self/ns/pid", &stat) == nil && stat.Ino != hostProcesses
}

func (j *jail) setAside() error {
	for _, shared := range j.shared {
		if err := shared.setAside(); err != nil {
			j.bringBack()
			return err
		}
	}
	return nil
}

func (j *jail) bringBack() {
	for _, shared := range j.shared {
		shared.bringBack()
	}
}

// startInit lowers the policy to what the host allows.
func (j *jail) startInit(ctx context.Context, plan mountPlan) (err error) {
	p := &j.policy
	plan.Sealed = plan.Sealed && p.Sealed
	if p.Namespaces && p.Mounts {
		j.namespaces, err = openNamespaces(ctx, p.Network, &plan)
	}
	p.Mounts = j.namespaces != nil
	if p.Namespaces && !p.Mounts && (err == nil || errors.Is(err, errNoNamespaces)) {
		j.namespaces, err = openNamespaces(ctx, p.Network, nil)
	}
	p.Namespaces = j.namespaces != nil
	p.Sealed, p.HostFolders = p.Mounts && plan.Sealed, p.Mounts && plan.showsHostFolders()
	p.Proc = p.Mounts && p.Proc
	if p.Proc {
		_, refused := j.namespaces.ask(request{Task: taskProc})
		p.Proc = refused == nil
	}
	if errors.Is(err, errNoNamespaces) {
		return nil
	}
	return err
}

// openAll takes hold of paths as commands see them. It returns those that it opened even if it fails.
func (j *jail) openAll(paths []string) (files []*os.File, _ error) {
	open := os.Open
	if j.policy.Mounts {
		open = j.namespaces.open
	}
	for _, path := range paths {
		file, err := open(path)
		if err != nil {
			return files, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (j *jail) startKeeper(files []*os.File) (pid int, err error) {
	files = append(files, j.ruleset)
	if j.namespaces != nil {
		_, err := j.namespaces.ask(request{Task: taskKeeper}, files...)
		return 0, err
	}
	keeper := inRole(roleKeeper, files...)
	if err := startAndReap(keeper); err != nil {
		return 0, err
	}
	return keeper.Process.Pid, nil
}

func (j *jail) listen() (net.Listener, error) {
	file, err := j.namespaces.askFile(request{Task: taskListener})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

func (j *jail) close() {
	if j.namespaces != nil {
		j.namespaces.close()
	}
	for _, shared := range j.shared {
		shared.close()
	}
	closeAll(j.ruleset)
	closeAll(j.writable...)
	closeAll(j.scratch...)
}

// confine takes the calling thread's rights for good. It returns the file on
// which the calls that seccomp holds back are announced.
func confine(p policy, limits limits) ([]*os.File, error) {
	// When memory runs out the kernel should pick a command, not the daemon.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	// The keeper enforces the limit on tasks; this stops a burst between two of
	// its counts. The kernel may count the user's other tasks too.
	if err := lowerLimit(unix.RLIMIT_NPROC, uint64(hostTasks()+2*limits.Tasks)); err != nil {
		return nil, err
	}
	// The daemon may itself have inherited open files.
	if err := unix.CloseRange(firstFile, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return nil, os.NewSyscallError("close_range", err)
	}
	// With this set, not even uid 0 gets its capabilities back from exec.
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, os.NewSyscallError("prctl", err)
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return nil, os.NewSyscallError("capset", err)
	}
	if err := ll.LandlockRestrictSelf(rulesetFile, 0); err != nil {
		return nil, os.NewSyscallError("landlock_restrict_self", err)
	}
	notifications, err := loadFilter(filterRules(p))
	if err != nil {
		return nil, err
	}
	return []*os.File{notifications}, nil
}
