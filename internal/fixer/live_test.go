package fixer_test

import (
	"context"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"autofixd/internal/fixer"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/standin/model"
	"autofixd/internal/system/remote"
	"autofixd/internal/testenv"
	"autofixd/internal/text/redact"
	"autofixd/prompts"
)

// TestLiveFix spends real money, up to about a dollar.
func TestLiveFix(t *testing.T) {
	key := redact.NewSecret("XAI_API_KEY", os.Getenv("XAI_API_KEY"))
	if key.Empty() {
		t.Skip("XAI_API_KEY is not set")
	}
	fixInSandbox(t, "https://api.x.ai/v1", key)
}

// TestScriptedFix keeps the live test working where there is no key.
func TestScriptedFix(t *testing.T) {
	server := httptest.NewServer(model.New("test-key", model.Sequence(
		model.Shell("cat skills/testing/SKILL.md", "echo 'check 0' >>test.sh", "sh test.sh"),
		model.EditFile("average.sh", "echo", "[ $# -gt 0 ] || set -- 0\necho").And(model.Shell("sh test.sh")),
		model.Say("An empty cart divided by zero."))))
	defer server.Close()
	fixInSandbox(t, server.URL+"/v1", redact.NewSecret("XAI_API_KEY", "test-key"))
}

// fixInSandbox has a model fix a project that needs no toolchain, and checks the result.
func fixInSandbox(t *testing.T, url string, key redact.Secret) {
	const buggy = "sum=0\nfor price in \"$@\"; do sum=$((sum + price)); done\necho $((sum / $#))\n"
	b := &bench{t: t, dir: t.TempDir()}
	b.write("average.sh", buggy)
	b.write("test.sh", "check() { want=$1; shift; [ \"$(sh average.sh \"$@\")\" = \"$want\" ] || exit 1; }\ncheck 3 2 4\n")
	b.write("skills/testing/SKILL.md", "---\nname: testing\ndescription: How to add a test.\n---\nAdd a `check WANT PRICES...` line to test.sh.\n")

	spending := &ledger{}
	ctx := llm.WithBudget(t.Context(), llm.Budget{Setting: "the test's cap", Cap: job.Dollars(1), Ledger: spending})
	ctx = progress.WithRecorder(ctx, func(event progress.Event) { t.Logf("%s: %s", event.Kind, event.Text) })
	box, err := sandbox.Open(ctx, sandbox.Spec{Dir: b.dir, Home: t.TempDir(), Temp: t.TempDir()})
	if job.KindOf(err) == job.Misconfigured {
		testenv.Missing(t, err.Error())
	}
	b.must(err)
	defer box.Close()
	run := func(line string) job.Output {
		output, err := box.Run(ctx, job.Command{Line: line, Timeout: time.Minute})
		b.must(err)
		return output
	}

	set, err := prompts.Load("")
	b.must(err)
	client := llm.New(llm.Model{Name: "grok-4.7", URL: url, Effort: "medium", Key: key}, llm.Options{Retry: remote.DefaultPolicy()})
	// The mark is low so that the real server's compaction is tried too.
	settings := fixer.Settings{Turns: 20, Timeout: 8 * time.Minute, CommandTimeout: time.Minute, CompactAt: 2000}
	changed := func(context.Context) (change job.Change, _ error) {
		for name := range strings.FieldsSeq(run("find . -type f -newer skills/testing/SKILL.md").Stdout) {
			change.Files = append(change.Files, job.FileChange{Path: name})
		}
		return change, nil
	}
	conversation, err := fixer.New(client, set, settings).Open(ctx, job.Task{Name: "SHOP-1"}, job.Workspace{Dir: b.dir, Shell: box}, changed)
	b.must(err)
	ending, err := conversation.Prompt(ctx, "Production reports `average.sh: division by zero` for an empty cart, whose average price should be 0. The tests run with `sh test.sh`.")
	b.must(err)

	if ending.Limit != nil || ending.Account == "" || spending.spent == 0 {
		t.Errorf("got %+v, limit %+v, for %s", ending, ending.Limit, spending.spent)
	}
	if output := run("sh test.sh >/dev/null && sh average.sh && sh average.sh 10 20"); output.Stdout != "0\n15\n" {
		t.Errorf("the bug is not fixed: %+v", output)
	}
	b.write("average.sh", buggy)
	if run("sh test.sh").OK() {
		t.Error("no test fails without the fix")
	}
}
