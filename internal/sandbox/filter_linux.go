package sandbox

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// Requests of ioctl(2) that x/sys does not name.
const (
	fsSetExtendedFlags = 0x401c5820 // FS_IOC_FSSETXATTR
	fsSetVersion       = 0x40087602 // FS_IOC_SETVERSION
	ext4SetVersion     = 0x40086604 // EXT4_IOC_SETVERSION
	setSocketOwner     = 0x8901     // FIOSETOWN
)

// filterRules closes what Landlock and the namespaces leave open.
func filterRules(p policy) []rule {
	rules := slices.Concat(kernelRules(), fileRules(p), socketRules(p))
	if !p.Mounts {
		rules = append(rules, sharingRules()...)
	}
	if !p.Namespaces {
		rules = append(rules, neighbourRules(p)...)
	}
	return rules
}

// kernelRules keep commands from the parts of the kernel that act behind
// seccomp's back, hold the user's keys, or are the usual way into an exploit.
func kernelRules() []rule {
	newUser := masked(0, unix.CLONE_NEWUSER, unix.CLONE_NEWUSER)
	// A listener of the command's own would take the place of a killed daemon's.
	newListener := masked(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	return slices.Concat(
		[]rule{on(unix.SYS_CLONE, refuse, newUser), on(unix.SYS_UNSHARE, refuse, newUser)},
		[]rule{on(unix.SYS_SECCOMP, refuse, newListener)},
		onEach(absent, unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		onEach(refuse, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SETNS, unix.SYS_SYSLOG,
			unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD),
	)
}

// fileRules cover the changes to a file that Landlock does not see.
func fileRules(p policy) []rule {
	rules := onEach(broker, slices.Sorted(maps.Keys(fileCalls(p)))...)
	for _, request := range []uint32{
		unix.FS_IOC_SETFLAGS, fsSetExtendedFlags, fsSetVersion, ext4SetVersion,
		unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY, unix.TIOCSTI, unix.TIOCSETD,
	} {
		rules = append(rules, on(unix.SYS_IOCTL, refuse, is(1, request)))
	}
	if p.Landlock >= landlockTruncate {
		return rules
	}
	// O_TRUNC empties a file even when it is not opened for writing.
	for call, flags := range openCalls() {
		for _, access := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
			empties := masked(flags, unix.O_ACCMODE|unix.O_TRUNC, access|unix.O_TRUNC)
			rules = append(rules, on(call, refuse, empties))
		}
	}
	return append(rules, on(unix.SYS_OPENAT2, absent))
}

// sharingRules have the broker stand in for the mounts of /tmp, /dev/shm and /dev/pts.
func sharingRules() []rule {
	rules := onEach(broker, slices.Sorted(maps.Keys(entryCalls()))...)
	for call, flags := range openCalls() {
		rules = append(rules,
			// To remove /tmp/name, Go opens /tmp as it would a plain file.
			on(call, broker, fromFixedAddress()),
			on(call, allow, masked(flags, brokeredOpenFlags, 0)),
			on(call, broker))
	}
	return append(rules, on(unix.SYS_IOCTL, broker, is(1, unix.TIOCGPTPEER)))
}

// socketRules allow families by name: some others, such as vsock, cross a
// network namespace.
func socketRules(p policy) []rule {
	rules := []rule{on(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE))}
	if p.Namespaces || p.Network {
		rules = append(rules,
			on(unix.SYS_SOCKET, allow, is(0, unix.AF_INET)), on(unix.SYS_SOCKET, allow, is(0, unix.AF_INET6)))
	}
	if p.brokersSockets() {
		rules = append(rules, onEach(broker, unix.SYS_BIND, unix.SYS_CONNECT)...)
	}
	local := is(0, unix.AF_UNIX)
	if p.Landlock >= landlockSockets {
		rules = append(rules, on(unix.SYS_SOCKET, allow, local), on(unix.SYS_SOCKETPAIR, allow, local))
	}
	// Before that, only these kinds are left: once connected they take no new address.
	for _, kind := range []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
		rules = append(rules, on(unix.SYS_SOCKETPAIR, allow, local, masked(1, socketKind, kind)))
		if p.brokersSockets() {
			rules = append(rules, on(unix.SYS_SOCKET, broker, local, masked(1, socketKind, kind)))
		}
	}
	return append(rules, onEach(refuse, unix.SYS_SOCKET, unix.SYS_SOCKETPAIR)...)
}

// neighbourRules stand in for the PID and IPC namespaces: without those a
// command can name the daemon, and the user's other processes.
func neighbourRules(p policy) []rule {
	rules := append([]rule{
		on(unix.SYS_PRLIMIT64, allow, is(0, 0)),
		on(unix.SYS_SETPRIORITY, allow, is(0, unix.PRIO_PROCESS), is(1, 0)),
	}, onEach(refuse, unix.SYS_PRLIMIT64, unix.SYS_SETPRIORITY,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL)...)
	if p.Landlock >= landlockScopes {
		return rules
	}
	return slices.Concat(rules, onEach(broker, signalCalls()...), []rule{
		on(unix.SYS_PIDFD_SEND_SIGNAL, absent),
		// The owner of a file is sent SIGIO.
		on(unix.SYS_FCNTL, refuse, is(1, unix.F_SETOWN)),
		on(unix.SYS_FCNTL, refuse, is(1, unix.F_SETOWN_EX)),
		on(unix.SYS_IOCTL, refuse, is(1, setSocketOwner)),
		on(unix.SYS_IOCTL, refuse, is(1, unix.SIOCSPGRP)),
	})
}

// signalCalls take their target as the first argument.
func signalCalls() []uint32 {
	return []uint32{
		unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO,
	}
}
