package sandbox

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestAPathIsReadThoughTheCallersMemoryEndsBehindIt(t *testing.T) {
	const path = "/tmp/last\x00"
	page := os.Getpagesize()
	memory := must(unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
	defer func() { _ = unix.Munmap(memory) }()
	copy(memory[page-len(path):], path)
	check(unix.Mprotect(memory[page:], unix.PROT_NONE))
	c := &caller{thread: os.Getpid(), args: [6]uint64{uint64(uintptr(unsafe.Pointer(&memory[page-len(path)])))}}

	if got := must(c.peek(0, make([]byte, unix.PathMax))); string(got) != path {
		t.Errorf("read %d bytes, want the %d of the path", len(got), len(path))
	}
	if got := must(c.peekThroughProc(0, make([]byte, len(path)))); string(got) != path {
		t.Errorf("through /proc: got %q", got)
	}
}
