// Package loopback runs a real server on loopback for a test.
package loopback

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"autofixd/internal/testenv"
	"autofixd/internal/testenv/must"
)

const patience = 3 * time.Minute

// Installed returns the folder that a variable names, which .ci/servers has filled.
func Installed(t testing.TB, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		testenv.Missing(t, variable+" is not set; .ci/servers installs the program")
	}
	return dir
}

// FreePort is one that nothing listened on a moment ago.
func FreePort() int {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Serve starts a command, and returns once ready answers with a success. The server ends with stop or with the test.
func Serve(t testing.TB, command *exec.Cmd, ready string) (stop func()) {
	t.Helper()
	log := must.Get(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	// The shell ends the server when its input closes, and so also after a test's panic.
	command.Args = append([]string{"sh", "-c", `"$@" & read -r _; kill -9 $!; wait`, "sh", command.Path}, command.Args[1:]...)
	command.Path, command.Stdout, command.Stderr = "/bin/sh", log, log
	input := must.Get(command.StdinPipe())
	must.Do(command.Start())
	stop = func() { _, _ = input.Close(), command.Wait() }
	t.Cleanup(stop)
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		reply, err := http.Get(ready)
		if err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK {
			return stop
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s does not answer (%v):\n%s", ready, err, bytes.TrimSpace(must.Get(os.ReadFile(log.Name()))))
		}
	}
}

// Local is the address of a port on loopback.
func Local(port int) string { return fmt.Sprint("http://127.0.0.1:", port) }
