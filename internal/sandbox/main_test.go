//go:build linux

package sandbox

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == actFlag {
		os.Exit(act(os.Args[2], os.Args[3:]))
	}
	// Many tests wait for a process to end, and use no core meanwhile.
	check(flag.Set("test.parallel", "8"))
	os.Exit(m.Run())
}
