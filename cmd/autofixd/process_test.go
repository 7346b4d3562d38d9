package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/testenv/must"
)

// patience is far more than anything needs, because the machine may be busy.
const patience = 3 * time.Minute

// process is the built binary, running.
type process struct {
	t              testing.TB
	command        *exec.Cmd
	stdout, stderr output
}

type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (w *world) start(args ...string) *process {
	p := &process{t: w.t, command: exec.CommandContext(w.t.Context(), w.binary, args...)}
	p.command.Dir, p.command.Env = w.dir, w.env
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	must.Do(p.command.Start())
	return p
}

// wait has a process that hangs print its goroutines, so that the failure shows where.
func (p *process) wait() ending {
	const longest = 5 * patience // a real model on a busy core needs minutes
	hung := time.AfterFunc(longest, func() { _ = p.command.Process.Signal(syscall.SIGQUIT) })
	_ = p.command.Wait()
	if !hung.Stop() {
		p.t.Errorf("autofixd had not ended after %s:\n%s%s", longest, p.stderr.String(), p.stdout.String())
	}
	return ending{p.t, p.command.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

func (p *process) signal(signal os.Signal) ending {
	_ = p.command.Process.Signal(signal)
	return p.wait()
}

func (p *process) await(text string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(p.stdout.String()+p.stderr.String(), text); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("autofixd never printed %q:\n%s%s", text, p.stderr.String(), p.stdout.String())
		}
	}
}

// exec runs a command to its end, and in this process if it can: see world.apart.
func (w *world) exec(args ...string) ending {
	if w.apart {
		return w.start(args...).wait()
	}
	return w.execAt(w.t.Context(), time.Now, args...)
}

// run does a run that must succeed.
func (w *world) run(args ...string) runJSON {
	w.t.Helper()
	return w.runExiting(exitOK, args...)
}

func (w *world) runExiting(code int, args ...string) runJSON {
	w.t.Helper()
	return decode[runJSON](w.exec(append([]string{"run", "--json"}, args...)...).wantCode(code))
}

// ending is how a command ended.
type ending struct {
	t              testing.TB
	code           int
	stdout, stderr string
}

func (e ending) wantCode(code int) ending {
	e.t.Helper()
	if e.code != code {
		e.t.Fatalf("exit code %d, want %d\n%s%s", e.code, code, e.stderr, e.stdout)
	}
	return e
}

func decode[T any](e ending) T {
	e.t.Helper()
	var value T
	if err := json.Unmarshal([]byte(e.stdout), &value); err != nil {
		e.t.Fatalf("stdout is not JSON: %v\n%s%s", err, e.stderr, e.stdout)
	}
	return value
}

// outcomes is a run in short, as "SHOP-1 ready; SHOP-2 draft lint_failed".
func outcomes(run runJSON) string {
	var all []string
	for _, attempt := range run.Attempts {
		var codes []job.ReasonCode
		for _, reason := range attempt.Reasons {
			codes = append(codes, reason.Code)
		}
		slices.Sort(codes)
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s", attempt.SentryIssue, attempt.Outcome, strings.Trim(fmt.Sprint(codes), "[]"))))
	}
	return strings.Join(all, "; ")
}

func wantOutcomes(t testing.TB, run runJSON, want string) runJSON {
	t.Helper()
	if got := outcomes(run); got != want {
		t.Fatalf("outcomes are %q, want %q\n%s", got, want, run.Summary)
	}
	return run
}

func readFile(path string) string { return string(must.Get(os.ReadFile(path))) }

func gitOutput(dir string, args ...string) string {
	command := exec.Command("git", append([]string{"-C", dir}, args...)...)
	text, err := command.CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("git %v: %v\n%s", args, err, text))
	}
	return string(text)
}
