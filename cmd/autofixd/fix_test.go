package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
	"autofixd/internal/state"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestFixWorksOnACopyAndLeavesAPatch(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t).confine()
	w.configureFix("")
	w.lay(map[string]string{"lib/total.sh": "# not committed\ntotal() { echo wrong; }\n", "notes.txt": "untracked notes", ".env.local": "PASSWORD=hunter2"})
	w.setScript(script{fix: rounds(model.Shell("cat lib/total.sh notes.txt .env.local "+w.path("shop", ".env.local")+"; git log --format=%s").
		And(writeTest("total"), writeFix("total")).Thinking("Look first."))})
	wantUntouched := w.watchCheckout()
	ended := w.exec(shellFix("total is wrong for jane.doe@customer.org")...).wantCode(exitOK)
	wantUntouched()

	expect.Text(t, ended.stderr, "test: sh run-tests.sh (from --test)", "Look first.", "# not committed", "untracked notes", "Open the shop", "+total() { echo right; }")
	expect.Text(t, ended.stdout, "Ready: proven", "suite `sh run-tests.sh`: passes before, passes after", "2 turns")
	transcript := w.exec("show", "last").wantCode(exitOK).stdout
	expect.Text(t, transcript, "total is wrong for", "Ready: proven")
	expect.NoText(t, transcript+ended.stderr+ended.stdout, "\x1b", "hunter2", "jane.doe")
	expect.Equal(t, "who started the run", decode[statusJSON](w.exec("status", "--json")).Runs[0].StartedBy, "fix")

	const fixed = "# not committed\ntotal() { echo right; }\n"
	fixedCopy := summaryLine(t, ended.stdout, "Fixed copy")
	expect.Equal(t, "the fixed copy", readFile(filepath.Join(fixedCopy, "lib/total.sh")), fixed)
	expect.Equal(t, "its status", gitOutput(fixedCopy, "status", "--short"), " M lib/total.sh\n?? tests/total_test.sh\n")
	expect.Equal(t, "the patch's name", filepath.Base(summaryLine(t, ended.stdout, "Patch")), "fix.patch")
	expect.Equal(t, "the patched checkout", w.inCheckout(summaryLine(t, ended.stdout, "Apply it")+"; cat lib/total.sh"), fixed)
}

func TestFixsPatchAppliesWhateverItChanges(t *testing.T) {
	t.Parallel()
	for autocrlf, ending := range map[string]string{"false": "\n", "true": "\r\n"} {
		t.Run("autocrlf "+autocrlf, func(t *testing.T) {
			testenv.Variations(t, "autocrlf false")
			t.Parallel()
			w := newFixWorld(t)
			gitOutput(w.path("shop"), "config", "core.autocrlf", autocrlf)
			w.lay(map[string]string{"gone": "x\r\n", "image": "a\x00b", "tool": "x\r\n", "dos": "one\r\ntwo\r\n", "bare": "one", "sub/x": ""})
			w.commitAll()
			w.inCheckout("git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib")
			w.setScript(script{fix: rounds(model.Shell(`rm gone; printf 'c\0d' >image; printf '\0' >blob; chmod +x tool; printf 'one\r\n2\r\n' >dos; ` +
				`printf two >bare; printf two >lib/bare; echo new >'néw file'; ln -s dos link`))})
			run := wantOutcomes(t, decode[runJSON](w.exec("fix", "--json", "--repo", "shop/sub", "all", "is", "amiss").wantCode(exitOK)), "FIX-1 ready")
			expect.Text(t, run.Summary, "Ready, but untested")
			expect.Equal(t, "the branch", run.Attempts[0].Branch, "")

			gitOutput(w.path("shop"), "apply", run.Attempts[0].Patch)
			w.inCheckout("test ! -e gone; test -x tool; test -L link")
			for name, want := range map[string]string{"image": "c\x00d", "blob": "\x00", "dos": "one\r\n2\r\n", "bare": "two", "lib/bare": "two", "néw file": "new" + ending} {
				expect.Equal(t, name, readFile(w.path("shop", name)), want)
			}
		})
	}
}

func TestFixBesideANightWhoseFoldersLieInTheCheckout(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.configure("", "setup: exit 1")
	w.lay(map[string]string{"autofixd.yaml": readFile(w.path("autofixd.yaml")), ".env": "XAI_API_KEY=" + modelKey, "work/shop/mirror.git/HEAD": ""})
	w.lay(map[string]string{"event.json": string(bugEvent("total", " for jane.doe@customer.org"))})
	w.unset("XAI_API_KEY")
	w.env = append(w.env, "AUTOFIXD_CONFIG=shop/autofixd.yaml")
	gitOutput(w.path("shop"), "remote", "add", "origin", w.gitlabURL+"/"+shopPath)
	nights := must.Get(state.Open(t.Context(), w.path("shop", "data"), time.Now))
	defer nights.Close()
	defer must.Get(nights.TryLock(t.Context(), ""))()
	w.setScript(script{fix: rounds(model.Shell("echo files: $(ls -A)").And(writeTest("total"), writeFix("total")))})

	wantUntouched := w.watchCheckout()
	ended := w.exec("fix", "--json", "--repo", "shop", "--lint", "true", "--event", "shop/event.json", "only on Mondays, says joe@customer.org").wantCode(exitOK)
	run := wantOutcomes(t, decode[runJSON](ended), "FIX-1 ready")
	expect.Text(t, w.exec("show", "--fix", "1").wantCode(exitOK).stdout, "files: .git lib lint.sh run-tests.sh tests\n")
	wantUntouched()
	expect.Text(t, ended.stderr, "settings: project shop", "test: sh run-tests.sh (from the config)", "lint: true (from --lint)")
	expect.Text(t, run.Summary, "tests/total_test.sh: fails before, passes after", "reproduces the production error")
	prompt := w.requests("")[0].Task
	expect.Text(t, prompt, "lib/total.sh:1 in total", "only on Mondays")
	expect.NoText(t, prompt, "jane.doe", "joe@")
}

func TestFixKeepsToTheLimitsAndTheNightsBudget(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.configureFix("data_dir: data\nlimits: {usd_per_fix: 1, usd_per_day: 3}")
	nights := must.Get(state.Open(t.Context(), w.path("data"), time.Now))
	defer nights.Close()
	must.Do(nights.AddSpending(t.Context(), 1, job.Usage{Cost: job.Dollars(1.5)}))
	w.setScript(script{fix: always(writeTest("total").And(writeFix("total")).Costing(job.Dollars(1.5)))})

	run := decode[runJSON](w.exec(shellFix("--json", "total is wrong")...).wantCode(exitOK))
	expect.Text(t, outcomes(run), "FIX-1 draft cost_limit")
	expect.Equal(t, "the cost", run.CostUSD, 1.5)
	wantOutcomes(t, decode[runJSON](w.exec(shellFix("--json", "total is wrong")...).wantCode(exitOK)), "FIX-2 skipped cost_limit")
	expect.Equal(t, "the calls", len(w.model.Requests()), 1)
}

func TestCtrlCInTheMiddleOfATurnKeepsThePatch(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.setScript(script{fix: always(writeFix("total").And(model.Shell("echo half >done.txt; sleep 600")))})
	p := w.start(shellFix("--json", "total is wrong")...)
	p.await("sleep 600")
	w.awaitInCopy("done.txt")
	expect.Text(t, w.exec(shellFix("another bug")...).wantCode(exitLocked).stderr, "autofixd status --fix")

	run := wantOutcomes(t, decode[runJSON](p.signal(os.Interrupt).wantCode(exitFailed)), "FIX-1 failed error")
	expect.Text(t, run.Summary, "Stopped. The patch so far is kept")
	expect.Text(t, readFile(run.Attempts[0].Patch), "+total() { echo right; }", "+half")
	expect.Equal(t, "the status", decode[statusJSON](w.exec("status", "--json")).Runs[0].Status, state.Interrupted)
}

func TestFixKeepsThePatchWhenItsReaderAndItsTerminalHaveGone(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.setScript(script{fix: always(writeFix("total").And(model.Shell("echo so >begun; sleep 600")))})
	unread, pipe, err := os.Pipe()
	must.Do(err)
	defer pipe.Close()
	must.Do(unread.Close())
	p := &process{t: t, command: exec.CommandContext(t.Context(), os.Getenv(binaryVariable), shellFix("total is wrong")...)}
	p.command.Dir, p.command.Env, p.command.Stdout, p.command.Stderr = w.dir, w.env, &p.stdout, pipe
	must.Do(p.command.Start())
	w.awaitInCopy("begun")

	summary := p.signal(syscall.SIGHUP).wantCode(exitFailed).stdout
	expect.Text(t, readFile(summaryLine(t, summary, "Patch")), "+total() { echo right; }")
}

func TestFixReadsAnEventAsTheAPIGivesItAndAsPowerShellSavesIt(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	var raw struct{ Exception json.RawMessage }
	must.Do(json.Unmarshal(bugEvent("total", ""), &raw))
	saved := "\xff\xfe"
	for _, letter := range fmt.Sprintf(`{"eventID": "1", "entries": [{"type": "exception", "data": %s}]}`, raw.Exception) {
		saved += string(letter) + "\x00"
	}
	w.write("event.json", saved)
	w.setScript(script{fix: always(model.Say("The gateway was down."))})
	ended := w.exec("fix", "--repo", "shop", "--event", "event.json").wantCode(exitOK)
	expect.Text(t, ended.stdout, "No fix.", "The gateway was down.")
	expect.NoText(t, ended.stdout, "Patch:", "Fixed copy:")
	expect.Text(t, w.requests("")[0].Task, "WrongAnswer: total is wrong", "total() { echo wrong; }")
}

func TestFixSaysWhatIsWrongWithItsInput(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.write("list.json", "[]")
	for line, want := range map[string]string{
		"--repo shop":                        "nothing says what is wrong",
		"--repo shop --event=  bug":          "--event is empty",
		"--repo shop --event none.json":      "cannot read the event",
		"--repo shop --event list.json":      "list.json: this is not a Sentry event",
		"--repo shop --approval always bug":  "Use never or unlisted",
		"--repo shop --project shop bug":     "lists no project",
		"--repo shop --config none.yaml bug": "there is no config",
		"--repo nowhere bug":                 "there is no folder",
		"bug":                                "is not a git checkout",
	} {
		expect.Text(t, w.exec(append([]string{"fix"}, strings.Fields(line)...)...).wantCode(exitUsage).stderr, want)
	}
	run := wantOutcomes(t, decode[runJSON](w.exec("fix", "--json", "--repo", "shop", "--test", "no-such-runner", "bug").wantCode(exitFailed)), "FIX-1 failed project_broken")
	expect.Text(t, run.Summary, "no-such-runner", "Install the project's dependencies")

	w.env = append(w.env, "XDG_CACHE_HOME="+w.path("shop", "cache"))
	must.Do(os.Remove(w.path("autofixd.yaml")))
	wantUntouched := w.watchCheckout()
	expect.Text(t, w.exec(shellFix("bug")...).wantCode(exitUsage).stderr, "Set XDG_CACHE_HOME")
	wantUntouched()
	w.unset("XAI_API_KEY")
	expect.Text(t, w.exec(shellFix("bug")...).wantCode(exitUsage).stderr, "XAI_API_KEY is not set")
	expect.Equal(t, "the calls", len(w.model.Requests()), 0)
}

func TestCtrlCKeepsThePatchThoughAScratchFileIsTooLargeToStage(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.setScript(script{fix: model.Sequence(writeFix("total"), model.Shell("head -c 17000000 /dev/zero >dump.bin; echo so >dumped; sleep 600"))})
	p := w.start(shellFix("--json", "total is wrong")...)
	p.await("sleep 600")
	w.awaitInCopy("dumped")

	run := decode[runJSON](p.signal(os.Interrupt).wantCode(exitFailed))
	expect.Text(t, run.Summary, "The patch so far is kept")
	expect.Text(t, readFile(run.Attempts[0].Patch), "+total() { echo right; }")
}
