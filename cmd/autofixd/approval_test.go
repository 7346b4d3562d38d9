package main

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/state"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// askingWorld has one bug, whose fixer makes these calls and then fixes it.
func askingWorld(t *testing.T, calls model.Reply) *world {
	w := newWorld(t)
	w.configure("", "approval: unlisted")
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: model.Sequence(calls.And(writeTest("total")), writeFix("total").And(model.Shell("sh run-tests.sh")), model.Say("Fixed."))})
	return w
}

// startOnTerminal returns the process, whose stdout is the screen, and its keyboard.
func (w *world) startOnTerminal(args ...string) (*process, io.Writer) {
	p := &process{t: w.t, command: exec.CommandContext(w.t.Context(), os.Getenv(binaryVariable), args...)}
	p.command.Dir, p.command.Env = w.dir, w.env
	terminal := must.Get(pty.Start(p.command))
	w.t.Cleanup(func() { _ = terminal.Close() })
	go func() { _, _ = io.Copy(&p.stdout, terminal) }()
	return p, terminal
}

func TestANightWithNobodyToAskGoesOnWithTheListedCommands(t *testing.T) {
	t.Parallel()
	w := askingWorld(t, model.Shell("touch lib/extra.sh", `grep -rn "wrong\|; \$(x)" lib`, "git log --oneline -- lib", "git status"))
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	told := w.requests("")[1].Outputs
	expect.Text(t, told[0].Text(), `"touch" is not on the list`, "nobody is there to ask")
	expect.Text(t, told[1].Text(), "lib/total.sh:1:")
	for _, output := range told[1:4] {
		expect.Equal(t, "the exit code after "+output.Text(), output.ExitCode, 0)
	}

	log := readFile(w.path("data", "runs", "1", state.LogFile))
	expect.Text(t, log, "Edited lib/total.sh.", "unattended")
	expect.NoText(t, log, "@@")
	shown := w.exec("show", "last").wantCode(exitOK).stdout
	expect.Text(t, shown, "nobody to ask", "+total() { echo right; }")
	expect.NoText(t, shown, "b/lib/extra.sh", "\x1b")
	expect.Equal(t, "the number of whole diffs shown", strings.Count(shown, "The whole change"), 1)
}

func TestRunAsksAtTheTerminal(t *testing.T) {
	t.Parallel()
	w := askingWorld(t, model.Shell("echo early", "echo typed", "echo page", "echo leftover", "echo ended", "echo stopped"))
	p, keyboard := w.startOnTerminal("run")
	press := func(keys string) { must.Get(io.WriteString(keyboard, keys)) }
	asked := func(command string) {
		t.Helper()
		p.await("| " + command + "\x1b[22m\r\n           Run it? [y/N] ")
	}

	press("y\ny")
	asked("echo early")
	press("\n")
	asked("echo typed")
	press("y\n")

	asked("echo page")
	press("y")
	p.await("| echo page\x1b[22m\r\n           Run it? [y/N] y")
	page := must.Get(state.Open(t.Context(), w.path("data"), time.Now))
	defer page.Close()
	questions := slices.DeleteFunc(must.Get(page.Events(t.Context(), 1, 0)), func(event progress.Event) bool { return event.Kind != progress.Question })
	expect.Equal(t, "the page's answer being taken", must.Get(page.Decide(t.Context(), 1, questions[2].Number, progress.Approved)), true)
	asked("echo leftover")
	press("\n")

	asked("echo ended")
	press("\x04")
	asked("echo stopped")
	press("\x03")
	p.wait().wantCode(exitFailed)

	var course []string
	for _, event := range must.Get(page.Events(t.Context(), 1, questions[0].Number)) {
		if event.Kind == progress.Answer || (event.Kind == progress.Output && strings.HasSuffix(event.Text, "[exit 0]")) {
			course = append(course, strings.Fields(event.Text)[0])
		}
	}
	expect.Equal(t, "the decisions and what ran", strings.Join(course, " "), "denied approved typed approved page denied denied stopped")
}
