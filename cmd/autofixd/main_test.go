package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/testenv"
	"autofixd/internal/testenv/must"
)

// binaryVariable names the program that the tests of this package start.
const binaryVariable = "AUTOFIXD_TEST_BINARY"

func TestMain(m *testing.M) {
	if start := os.Getenv(clockVariable); start != "" {
		mainFrom(must.Get(time.Parse(time.RFC3339, start)))
	}
	if filepath.Base(os.Args[0]) == "autofixd" {
		main()
	}
	// Under nohup, or in a script's background, the binary would inherit that these are ignored.
	for _, each := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(each) {
			signal.Notify(make(chan os.Signal, 1), each)
		}
	}
	testenv.Overlap()
	debug.SetGCPercent(400) // the heap is small, and would be collected all the time
	os.Exit(withBinary(m))
}

func withBinary(m *testing.M) int {
	dir := must.Get(os.MkdirTemp("", "autofixd-binary-"))
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "autofixd")
	if !testenv.All() {
		// Under that name this program is autofixd, which saves linking another.
		must.Do(os.Symlink(must.Get(os.Executable()), binary))
	} else if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "go build: %v\n%s", err, output)
		return 1
	}
	must.Do(os.Setenv(binaryVariable, binary))
	return m.Run()
}
