package vcs

import "syscall"

func statusChanged(status *syscall.Stat_t) int64 { return status.Ctim.Nano() }
