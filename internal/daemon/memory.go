package daemon

import (
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"syscall"
)

// shrink gives back what a run needed, since the daemon now idles for hours:
// the free heap, and on Linux the pages of its own code, which are most of what
// is resident. The kernel maps those again from the file when they are next run.
func shrink() {
	debug.FreeOSMemory()
	code := reflect.ValueOf(shrink).Pointer()
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x r-xp", &start, &end); err == nil && start <= code && code < end {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
