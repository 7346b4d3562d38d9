package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func olderFileCalls() map[uint32]fileCall { return map[uint32]fileCall{} }

// openCalls gives the argument that holds the flags.
func openCalls() map[uint32]uint32 { return map[uint32]uint32{unix.SYS_OPENAT: 2} }

func olderEntryCalls() map[uint32]handler { return map[uint32]handler{} }
