package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"autofixd/internal/job"
)

// daemon is another process that opens a box like the fixture's and runs a line.
func (f *fixture) daemon(line string) *exec.Cmd {
	return exec.CommandContext(f.Context(), must(os.Executable()), actFlag, "daemon",
		string(must(json.Marshal(f.most))), f.spec.Dir, line)
}

func TestCannotLookIntoOrSignalTheDaemon(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		pid := os.Getpid()
		held := must(os.Open(f.file("outside/held", secret, 0o644)))
		defer held.Close()
		for _, name := range []string{"environ", "mem", fmt.Sprint("fd/", held.Fd()), "root" + held.Name()} {
			// A /proc of its own shows a command no process outside but its keeper.
			if f.open().policy().Proc {
				f.fails(fmt.Sprintf("cat /proc/%d/%s", pid, name), "no such file", "permission denied")
				f.refuses("cat /proc/1/" + strings.Replace(name, fmt.Sprint("fd/", held.Fd()), "fd/0", 1))
			} else {
				f.refuses(fmt.Sprintf("cat /proc/%d/%s", pid, name))
			}
		}
		// Signal 0 only asks whether a signal would be let through.
		for _, line := range []string{
			fmt.Sprint("kill -0 ", pid),
			fmt.Sprint("kill -0 -- -", unix.Getpgrp()),
			fmt.Sprint("$ACT call ", unix.SYS_TKILL, pid, 0, 0),
			fmt.Sprint("$ACT call ", unix.SYS_TGKILL, pid, pid, 0),
			fmt.Sprint("$ACT prlimit ", pid),
		} {
			// In a namespace a low id names one of the command's own processes.
			if !f.box.policy().Namespaces || min(pid, unix.Getpgrp()) > 100 {
				f.fails(line, "no such process", "not permitted")
			}
		}
		if !f.box.policy().Namespaces {
			f.refuses("kill -0 $PPID")
		}
		f.prints("sleep 300 & kill -0 0; kill -0 -- -$$; kill -9 $!; wait $! || echo $?", "137")
	})
}

func TestHasNoCapabilityAndNoWayToGainOne(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		f.prints(`grep -E '^(Cap(Prm|Eff|Amb)|NoNewPrivs)' /proc/self/status | cut -f2 | tr -s 0 | xargs`, "0 0 0 1")
		f.refuses(fmt.Sprint("$ACT call ", unix.SYS_UNSHARE, unix.CLONE_NEWUSER, 0, 0))
		f.refuses(fmt.Sprint("$ACT call ", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, 0))
		f.refuses(fmt.Sprint("$ACT call ", unix.SYS_KEYCTL, -1, 0, 0))
		for _, call := range []int{unix.SYS_IO_URING_SETUP, unix.SYS_CLONE3, unix.SYS_SETXATTRAT} {
			f.fails(fmt.Sprint("$ACT call ", call, 0, 0, 0), "not implemented")
		}
	})
}

func TestCannotReachTheDaemonsSharedMemory(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		id := must(unix.SysvShmGet(unix.IPC_PRIVATE, 1, 0o600))
		defer func() { _, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) }()
		f.fails(fmt.Sprint("$ACT call ", unix.SYS_SHMAT, id, 0, 0), "invalid argument", "not permitted")
	})
}

func TestInheritsNoFileThatTheDaemonInherited(t *testing.T) {
	eachPolicy(t, func(f *fixture) {
		held := must(os.Open(f.file("outside/held", secret, 0o644)))
		defer held.Close()
		daemon := f.daemon("ls /proc/self/fd")
		daemon.ExtraFiles = slices.Repeat([]*os.File{held}, 20)
		if got := string(must(daemon.Output())); got != "0\n1\n2\n3" {
			f.Errorf("open files: %q, want the three streams and the listing", got)
		}
	})
}

func TestDiesWithAKilledDaemon(t *testing.T) {
	eachMode(t, func(f *fixture) {
		sleep := newSleeper()
		daemon := f.daemon(fmt.Sprintf("setsid %s & %[1]s; true", sleep))
		check(daemon.Start())
		f.eventually("the command runs", func() bool { return sleep.count() == 2 })
		started := descendants(daemon.Process.Pid)
		check(daemon.Process.Kill())
		_ = daemon.Wait()
		f.eventually("all that the daemon started is gone", func() bool {
			return !slices.ContainsFunc(started, func(p processStatus) bool {
				// A process that has ended but is not yet reaped has no command line.
				line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.pid))
				return len(line) > 0
			})
		})
	})
}

func TestEnvironmentIsAnAllowList(t *testing.T) {
	for name, value := range map[string]string{
		"XAI_API_KEY": secret, "GOCACHE": secret, "BASH_ENV": secret,
		"TZ": "Asia/Tokyo", "GOPROXY": "off", "npm_config_registry": "http://localhost:1",
	} {
		t.Setenv(name, value)
	}
	for network, registries := range map[bool]string{false: "", true: "off http://localhost:1"} {
		f := newFixture(t, hostPolicy(t))
		f.spec.Network = network
		f.spec.Env = append(f.spec.Env, "A=box", "B=box")
		if env := f.allows("env"); strings.Contains(env, secret) {
			t.Errorf("the daemon's variables got through:\n%s", env)
		}
		f.prints("echo $GOPROXY $npm_config_registry", registries)
		f.prints("echo $CI $PYTHONDONTWRITEBYTECODE $PAGER $EDITOR $TZ $HOME $TMPDIR", "true 1 cat false Asia/Tokyo "+f.spec.Home+" "+f.spec.Temp)
		output := f.run(job.Command{Line: "echo $A $B $PATH", Env: []string{"B=own", "PATH=/bin"}, PathPrefix: []string{"/a", "/b"}})
		if output.Stdout != "box own /a:/b:/bin\n" {
			t.Errorf("got %q", output.Text())
		}
	}
}
