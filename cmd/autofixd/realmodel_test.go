package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/standin/loopback"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

// realModel starts llama.cpp's server with a model far too small to fix anything, and returns its API.
func realModel(t *testing.T, contextSize int) string {
	dir, port := loopback.Installed(t, "AUTOFIXD_TEST_LLAMA"), loopback.FreePort()
	// One thread, since several spin while other tests have the cores.
	server := exec.Command(filepath.Join(dir, "bin", "llama-server"), "--model", filepath.Join(dir, "model.gguf"),
		"--alias", "smol", "--host", "127.0.0.1", "--port", fmt.Sprint(port), "--offline", "--no-webui", "--threads", "1",
		"--parallel", "1", "--ctx-size", fmt.Sprint(contextSize), "--predict", "200", "--seed", "1")
	server.Env = []string{"HOME=" + t.TempDir()}
	loopback.Serve(t, server, loopback.Local(port)+"/health")
	return loopback.Local(port) + "/v1"
}

func smol(address string, dialect job.Dialect) string {
	return fmt.Sprintf("{name: smol, url: %q, dialect: %s, key_env: none, prices: {input: 0, output: 0}}", address, dialect)
}

// wantHonest holds whatever the model says: the run ends in order, and no test is said to prove what none does.
func wantHonest(t *testing.T, w *world, ended ending) runJSON {
	t.Helper()
	run := decode[runJSON](ended)
	transcript := w.exec("show", "last").stdout
	expect.Text(t, transcript, "[usage] smol: ")
	expect.NoText(t, transcript, "panic", "cannot read the reply", "refused the request", "dropped input")
	if ended.code != exitOK {
		expect.Text(t, run.Summary, "twice gave no valid triage answer")
	}
	return run
}

func TestEachRoleSurvivesARealModelServer(t *testing.T) {
	t.Parallel()
	address := realModel(t, 8192)
	for _, row := range []struct {
		role    string
		dialect job.Dialect
		// outcomes are those that are honest.
		outcomes string
	}{
		{"fix", job.DialectChat, "issue_only"}, {"fix", job.DialectPlain, "issue_only"},
		{"review", job.DialectChat, "ready draft issue_only"}, {"summary", job.DialectPlain, "ready"},
	} {
		t.Run(row.role+"/"+string(row.dialect), func(t *testing.T) {
			w := newConfinedWorld(t)
			w.addBug("total", sentry.Issue{})
			models := map[string]string{"fix": "grok-4.7", "review": "grok-4.7", "summary": "grok-4.3"}
			models[row.role] = smol(address, row.dialect)
			w.configure("limits: {turns: 3, repairs: 0}",
				fmt.Sprintf("model: {fix: %s, review: %s, summary: %s}", models["fix"], models["review"], models["summary"]))
			run := wantHonest(t, w, w.exec("run", "--json"))
			expect.Text(t, row.outcomes, string(run.Attempts[0].Outcome))
		})
	}
}

func TestANightWhereTheModelIsRealToo(t *testing.T) {
	t.Parallel()
	model, w := smol(realModel(t, 8192), job.DialectChat), newRealWorld(t)
	w.configure(fmt.Sprintf("model: {fix: %s, triage: %[1]s}\nlimits: {turns: 3, repairs: 0}", model))
	run := wantHonest(t, w.world, w.exec("run", "--json", "--issue", "SHOP-1"))
	t.Log(run.Summary)
	if _, err := w.forge.See("/pulls/2"); err == nil || len(run.Attempts) > 0 && run.Attempts[0].Proven {
		t.Errorf("a model that can fix nothing has a pull request:\n%s", run.Summary)
	}
}

func TestAContextThatIsTooSmallIsToldBeforeAFix(t *testing.T) {
	t.Parallel()
	w, address := newConfinedWorld(t), realModel(t, 512)
	w.addBug("total", sentry.Issue{})
	for _, role := range []string{"triage", "fix"} {
		for _, dialect := range []job.Dialect{job.DialectChat, job.DialectPlain} {
			w.configure("", fmt.Sprintf("model: {review: grok-4.7, summary: grok-4.3, %s: %s}", role, smol(address, dialect)))
			expect.Text(t, w.exec("run").wantCode(exitFailed).stdout, "context is too small for the task", "--ctx-size")
		}
	}
	expect.Text(t, findings(w.exec("doctor")), "too small for the task: smol has 512 tokens")
	w.wantOpened(opened{})
	w.configure("", "")
	wantOutcomes(t, w.run(), "SHOP-1 ready")
}
