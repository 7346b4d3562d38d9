package sandbox

import (
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is what seccomp does with a system call.
type action uint32

const (
	allow  action = unix.SECCOMP_RET_ALLOW
	broker action = unix.SECCOMP_RET_USER_NOTIF
	refuse        = action(unix.SECCOMP_RET_ERRNO | unix.EPERM)
	// absent makes a program fall back to an older call.
	absent = action(unix.SECCOMP_RET_ERRNO | unix.ENOSYS)
)

// rule applies to a call whose arguments meet all conditions. The first rule
// that applies decides, and a call that has none is allowed.
type rule struct {
	call       uint32
	action     action
	conditions []condition
}

// condition looks at 32 bits of struct seccomp_data.
type condition struct{ offset, mask, value uint32 }

// masked looks at the low half of an argument. For those that the rules name, so does the kernel.
func masked(argument, mask, value uint32) condition {
	return condition{argumentsOffset + 8*argument, mask, value}
}

func is(argument, value uint32) condition { return masked(argument, math.MaxUint32, value) }

// fromFixedAddress holds for a call from a program that is loaded below 4 GiB, as Go's are and libraries are not.
func fromFixedAddress() condition { return condition{addressHighOffset, math.MaxUint32, 0} }

func on(call uint32, action action, conditions ...condition) rule {
	return rule{call, action, conditions}
}

func onEach(action action, calls ...uint32) []rule {
	rules := make([]rule, len(calls))
	for i, call := range calls {
		rules[i] = on(call, action)
	}
	return rules
}

// Offsets in struct seccomp_data, on a little-endian machine.
const (
	callOffset        = 0
	archOffset        = 4
	addressHighOffset = 12
	argumentsOffset   = 16
)

// firstUnknownCall is where the calls begin that the rules were not written
// for. The first few set attributes of files; x32's numbers are higher still.
const firstUnknownCall = unix.SYS_SETXATTRAT

func assemble(rules []rule) []unix.SockFilter {
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(test uint16, value uint32, count int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(count)}
	}
	decide := func(action action) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: uint32(action)}
	}
	// A 32-bit call has other numbers, and would slip past every rule.
	program := []unix.SockFilter{
		load(archOffset), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1}, decide(absent),
		load(callOffset), skipUnless(unix.BPF_JGE, firstUnknownCall, 1), decide(absent),
	}
	for _, rule := range rules {
		rest := 3*len(rule.conditions) + 1
		program = append(program, load(callOffset), skipUnless(unix.BPF_JEQ, rule.call, rest))
		for _, condition := range rule.conditions {
			rest -= 3
			program = append(program,
				load(condition.offset),
				unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: condition.mask},
				skipUnless(unix.BPF_JEQ, condition.value, rest))
		}
		program = append(program, decide(rule.action))
	}
	return append(program, decide(allow))
}

// loadFilter applies rules to the calling thread, and returns the broker's file.
func loadFilter(rules []rule) (*os.File, error) {
	instructions := assemble(rules)
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return nil, os.NewSyscallError("seccomp", errno)
	}
	return os.NewFile(fd, "notifications"), nil
}
