package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"autofixd/internal/job"
)

var errClosed = errors.New("the sandbox is closed")

// Box is an open sandbox. It is safe for concurrent use.
type Box struct {
	dir    *os.File
	path   string
	env    []string
	shell  string
	limits limits
	// jail is nil in ModeNone.
	jail *jail

	// inUse is held for reading while a command starts.
	inUse     sync.RWMutex
	closing   chan struct{}
	closeOnce sync.Once
	running   sync.WaitGroup
}

// policy is what a box enforces.
type policy struct {
	// Landlock is the version of the kernel's Landlock ABI; 0 confines nothing.
	Landlock   int
	Namespaces bool
	// Mounts gives the box its own /tmp, /dev/shm, terminals and list of users, and
	// Proc each command its own /proc.
	Mounts, Proc bool
	// Sealed means that the host is mounted read-only, but for the Spec's Parent.
	Sealed bool
	// HostFolders means that folders of the host show through in the box's own /tmp.
	HostFolders bool
	// Container means that the user's other programs do not use this /tmp, and
	// SharedTmp that the box has a part in it, for want of mounts.
	Container, SharedTmp bool
	// CrowdedTmp means that another box had names in that /tmp when this one opened.
	CrowdedTmp bool
	Network    bool
}

// The versions of the Landlock ABI that change what the sandbox does.
const (
	// landlockOldest is the first that lets a file move between folders.
	landlockOldest   = 2
	landlockTruncate = 3
	landlockDevices  = 5
	landlockScopes   = 6
	landlockSockets  = 9
)

func (p policy) privateNetwork() bool { return p.Namespaces && !p.Network }

// brokersSockets is false where Landlock alone can tell the box's Unix sockets from others.
func (p policy) brokersSockets() bool {
	return p.Namespaces && (p.Landlock < landlockSockets || !p.Mounts || p.HostFolders)
}

// Open returns a box that stays open until Close. The context bounds only the opening.
func Open(ctx context.Context, spec Spec) (*Box, error) {
	limits := defaultLimits()
	if spec.LittleScratch {
		limits.Spares = fewSpares
	}
	return open(ctx, spec, fullPolicy(), limits)
}

// fullPolicy is lowered to what the host and the Spec allow.
func fullPolicy() policy {
	return policy{
		Landlock: landlockVersion(), Namespaces: true, Mounts: true, Proc: true, Sealed: true, Container: inContainer(),
	}
}

// open uses no more of the kernel than most allows.
func open(ctx context.Context, spec Spec, most policy, limits limits) (*Box, error) {
	if err := errors.Join(ctx.Err(), spec.validate()); err != nil {
		return nil, err
	}
	if spec.Mode != ModeNone && most.Landlock < landlockOldest {
		return nil, unconfinable("this system has no Landlock, or too old a one " +
			"(the sandbox needs Linux 5.19 or later with Landlock enabled)")
	}
	shell, err := findShell()
	if err != nil {
		return nil, err
	}
	dir, err := os.Open(spec.Dir)
	if err != nil {
		return nil, err
	}
	box := &Box{
		dir: dir, path: spec.Dir, env: environment(spec), shell: shell, limits: limits, closing: make(chan struct{}),
	}
	if spec.Mode == ModeNone {
		return box, nil
	}
	most.Network = spec.Network
	if box.jail, err = openJail(ctx, spec, box.env, most, limits); err != nil {
		closeAll(dir)
		return nil, err
	}
	box.env = withJavaFolders(box.env, spec, box.policy())
	return box, nil
}

func unconfinable(cause string) error {
	return &job.Problem{
		Kind:  job.Misconfigured,
		Cause: "commands cannot be confined: " + cause,
		Remedy: "Run autofixd in its container on a kernel that has Landlock, " +
			"or set `sandbox.mode: none` to let model-written commands run with all of your rights.",
	}
}

func findShell() (string, error) {
	for _, name := range []string{"bash", "sh", "/bin/sh"} {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", &job.Problem{
		Kind: job.Misconfigured, Cause: "neither bash nor sh is on PATH", Remedy: "Install one of them.",
	}
}

func (b *Box) policy() policy {
	if b.jail == nil {
		return policy{Network: true}
	}
	return b.jail.policy
}

// PrivateNetwork reports whether the box has a loopback of its own.
func (b *Box) PrivateNetwork() bool { return b.policy().privateNetwork() }

// SetAside frees the names that the box's commands have taken in /tmp and
// /dev/shm, so that another box neither sees nor misses them. Until BringBack it
// can take no new ones. A box with mounts of its own is not affected.
func (b *Box) SetAside() error {
	if b.jail == nil {
		return nil
	}
	return b.jail.setAside()
}

// BringBack undoes SetAside.
func (b *Box) BringBack() {
	if b.jail != nil && !b.closed() {
		b.jail.bringBack()
	}
}

// Listen returns a listener on a free port of the loopback that commands see.
// The caller closes it.
func (b *Box) Listen() (net.Listener, error) {
	switch {
	case b.closed():
		return nil, errClosed
	case b.policy().Network:
		return net.Listen("tcp", loopbackAddress)
	case !b.PrivateNetwork():
		return nil, &job.Problem{
			Kind:   job.Misconfigured,
			Cause:  "the sandbox has no loopback, because this host refuses user namespaces",
			Remedy: namespacesRemedy,
		}
	}
	listener, err := b.jail.listen()
	if err != nil {
		return nil, fmt.Errorf("listen in the sandbox: %w", err)
	}
	return listener, nil
}

const loopbackAddress = "127.0.0.1:0"

func (b *Box) closed() bool {
	select {
	case <-b.closing:
		return true
	default:
		return false
	}
}

// Close ends every process in the box and waits until they are gone.
func (b *Box) Close() error {
	var err error
	b.closeOnce.Do(func() {
		close(b.closing)
		b.inUse.Lock()
		defer b.inUse.Unlock()
		b.running.Wait()
		if b.jail != nil {
			b.jail.close()
		}
		err = b.dir.Close()
	})
	return err
}
