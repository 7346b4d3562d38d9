package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// jail is the part of a box that confines.
type jail struct {
	policy   policy
	ruleset  *os.File
	writable []*os.File
	// namespaces is nil where the host refuses them.
	namespaces *namespaces
}

// ownBinary still works after an upgrade has replaced the file.
func ownBinary() string { return "/proc/self/exe" }

func openJail(ctx context.Context, spec Spec, env []string, most policy) (*jail, error) {
	j := &jail{policy: most}
	if err := j.build(ctx, spec, env); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *jail) build(ctx context.Context, spec Spec, env []string) error {
	for _, path := range spec.writable() {
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		j.writable = append(j.writable, folder)
	}
	// The init starts while the host is searched.
	var starting errgroup.Group
	if j.policy.Namespaces {
		starting.Go(func() (err error) {
			j.namespaces, err = openNamespaces(ctx, j.policy.Network)
			return err
		})
	}
	read, err := readablePaths(spec, env)
	if err := starting.Wait(); err != nil && !errors.Is(err, errNoNamespaces) {
		return fmt.Errorf("start the sandbox: %w", err)
	}
	if err != nil {
		return err
	}
	j.policy.Namespaces = j.namespaces != nil
	j.ruleset, err = newRuleset(j.policy, read, spec.writable())
	return err
}

func (j *jail) startKeeper(files []*os.File) (pid int, err error) {
	files = append(files, j.ruleset)
	if j.namespaces != nil {
		_, err := j.namespaces.ask(requestKeeper, files...)
		return 0, err
	}
	keeper := inRole(roleKeeper, files...)
	if err := startAndReap(keeper); err != nil {
		return 0, err
	}
	return keeper.Process.Pid, nil
}

func (j *jail) listen() (net.Listener, error) {
	files, err := j.namespaces.ask(requestListener)
	if err != nil {
		return nil, err
	}
	defer closeAll(files...)
	if len(files) != 1 {
		return nil, unix.EMFILE
	}
	return net.FileListener(files[0])
}

func (j *jail) close() {
	if j.namespaces != nil {
		j.namespaces.close()
	}
	closeAll(j.ruleset)
	closeAll(j.writable...)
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
