package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"autofixd/internal/job"
)

func TestReportsHowACommandEnded(t *testing.T) {
	eachMode(t, func(f *fixture) {
		f.allows("mkdir sub")
		got := f.run(job.Command{Line: "cat; pwd; echo bad >&2; exit 3", Dir: "sub"})
		if want := (job.Output{Stdout: f.spec.Dir + "/sub\n", Stderr: "bad\n", ExitCode: 3, Took: got.Took}); got != want || got.Took <= 0 {
			f.Errorf("got %+v, want %+v", got, want)
		}
		if got := f.run(job.Command{Line: "kill -TERM $$"}); got.ExitCode != 143 {
			f.Errorf("after a signal: %+v", got)
		}
		for reason, command := range map[string]job.Command{
			"no such file":     {Line: "true", Dir: "missing"},
			"too long":         {Line: ": " + strings.Repeat("x", 3<<20)},
			"invalid argument": {Line: "echo \x00"},
		} {
			if got := f.run(command); got.ExitCode != cannotExecute || !strings.Contains(got.Stderr, reason) {
				f.Errorf("got %+v, want %q", got, reason)
			}
		}
		if _, err := f.box.Run(f.Context(), job.Command{Line: "true", Dir: "../home"}); err == nil {
			f.Error("ran in a folder outside the workspace")
		}
	})
}

func TestEndsWithAllThatItStartedAndNothingElse(t *testing.T) {
	eachMode(t, func(f *fixture) {
		service, stray := newSleeper(), newSleeper()
		f.start(string(service))
		f.eventually("the service runs", func() bool { return service.count() == 1 })
		line := fmt.Sprintf("trap '' TERM HUP; %s & (setsid %[1]s &); echo started; read line", stray)
		for name, end := range map[string]func(*Process, context.CancelFunc){
			"exit":   func(p *Process, _ context.CancelFunc) { _ = p.Stdin.Close() },
			"cancel": func(_ *Process, cancel context.CancelFunc) { cancel() },
		} {
			ctx, cancel := context.WithCancel(f.Context())
			process := must(f.box.Start(ctx, job.Command{Line: line}))
			f.eventually("the strays run", func() bool { return stray.count() == 2 })
			end(process, cancel)
			if _, err := process.Wait(); !errors.Is(err, ctx.Err()) || stray.count() != 0 {
				f.Errorf("%s: error %v, and %d processes left", name, err, stray.count())
			}
			if text := must(io.ReadAll(process.Stdout)); string(text) != "started\n" {
				f.Errorf("%s: output %q", name, text)
			}
			process.Stop()
			cancel()
		}
		got := f.run(job.Command{Line: fmt.Sprintf("setsid %s & %[1]s", stray), Timeout: 200 * time.Millisecond})
		if !got.TimedOut || stray.count() != 0 {
			f.Errorf("timeout: %+v, and %d processes left", got, stray.count())
		}
		if service.count() != 1 {
			f.Error("the service ended with another command")
		}
		check(f.box.Close())
		if _, err := f.box.Run(f.Context(), job.Command{Line: "true"}); !errors.Is(err, errClosed) || service.count() != 0 {
			f.Errorf("after Close: error %v, and %d services left", err, service.count())
		}
	})
}

func TestStopAsksBeforeItKills(t *testing.T) {
	t.Parallel()
	f := newFixture(t, hostPolicy(t))
	stubborn := newSleeper()
	process := f.start(fmt.Sprintf(`(trap '' TERM; exec %s) & trap 'touch asked' TERM; read line; echo "got $line"; wait`, stubborn))
	must(io.WriteString(process.Stdin, "ping\n"))
	if line := must(bufio.NewReader(process.Stdout).ReadString('\n')); line != "got ping\n" {
		t.Errorf("got %q", line)
	}
	f.eventually("the child runs", func() bool { return stubborn.count() == 1 })
	process.Stop()
	if _, err := process.Wait(); err != nil || !exists(f.spec.Dir+"/asked") || stubborn.count() != 0 {
		t.Errorf("error %v, asked %v, %d processes left", err, exists(f.spec.Dir+"/asked"), stubborn.count())
	}
}

func TestBoundsOutputFilesAndProcesses(t *testing.T) {
	eachMode(t, func(f *fixture) {
		f.limits.Tasks, f.limits.FileBytes = 20, 1<<20
		got := f.run(job.Command{Line: "echo start; head -c 5000000 /dev/zero; echo end; seq 1000 >&2", OutputLimit: 100})
		if !strings.HasPrefix(got.Stdout, "start") || !strings.HasSuffix(got.Stdout, "end\n") || len(got.Text()) > 300 {
			f.Errorf("output: %.400q", got.Text())
		}
		if got := f.run(job.Command{Line: "head -c 3000000 /dev/zero"}); len(got.Stdout) > defaultOutputLimit+100 {
			f.Errorf("kept %d bytes with no limit given", len(got.Stdout))
		}
		got = f.run(job.Command{Line: "head -c 2000000 /dev/zero >big"})
		if size := must(os.Stat(f.spec.Dir + "/big")).Size(); got.OK() || size != 1<<20 {
			f.Errorf("wrote %d bytes: %+v", size, got)
		}
		sleep := newSleeper()
		got = f.run(job.Command{Line: fmt.Sprintf("for i in $(seq 30); do %s & done; wait", sleep), Timeout: time.Minute})
		if got.OK() || !strings.Contains(got.Stderr, "more than 20 processes") || sleep.count() != 0 {
			f.Errorf("%d processes left: %+v", sleep.count(), got)
		}
	})
}

func TestRunsCommandsSideBySideAndLeaksNothing(t *testing.T) {
	openFiles := func() int { return len(must(os.ReadDir("/proc/self/fd"))) }
	f := newFixture(t, hostPolicy(t))
	before := openFiles()
	f.open()
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			got, err := f.box.Run(t.Context(), job.Command{Line: fmt.Sprintf("echo %d >%[1]d && chmod 400 %[1]d && cat %[1]d", i)})
			if err != nil || got.Stdout != fmt.Sprintln(i) {
				t.Errorf("command %d: %+v, %v", i, got, err)
			}
		})
	}
	group.Wait()
	check(f.box.Close())
	// The runtime's poller may have opened two.
	f.eventually("the box's files are closed", func() bool { return openFiles() <= before+2 })
	if left := descendants(os.Getpid()); len(left) > 0 {
		t.Errorf("processes left: %+v", left)
	}
}
