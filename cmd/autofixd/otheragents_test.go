package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

// newAdapterWorld has one bug, and an agent that runs on Node.js behind its adapter.
func newAdapterWorld(t *testing.T, agent, modelName, top string) *world {
	bin := filepath.Dir(realAgent(t, agent))
	w := newConfinedWorld(t)
	w.unset("PATH")
	w.env = append(w.env, "PATH="+bin+":"+filepath.Join(bin, "../node/bin")+":/usr/bin:/bin")
	w.addBug("total", sentry.Issue{})
	w.commit("main", configThatRunsCode())
	w.configure(top, fmt.Sprintf("agent: %s\nagent_model: {%s, url: %q, key_env: XAI_API_KEY}", agent, modelName, w.modelURL+"/v1"))
	return w
}

func claudeTools() agentTools { return agentTools{"Write", "file_path", "Bash"} }

// codexCommand waits first, since Codex starts a command before it listens, and reports only what comes later.
func codexCommand(line string) model.Reply {
	return call("exec_command", map[string]string{"cmd": "sleep 2; " + line})
}

func TestRealClaudeCodeAndCodexFixAndRepair(t *testing.T) {
	t.Parallel()
	const fix = "echo 'total() { echo right; }' >lib/total.sh; "
	for agent, row := range map[string]struct {
		model, settings string
		run             func(line string) model.Reply
		test            model.Reply
	}{
		"claude": {"claude-sonnet-4-6", "", claudeTools().command, claudeTools().test()},
		"codex": {"gpt-5.1", ", prices: {input: 3, cached_input: 0.3, output: 15}", codexCommand,
			codexCommand(`printf '. lib/total.sh\n[ "$(total)" = right ]\n' >tests/total_test.sh`)},
	} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			w := newAdapterWorld(t, agent, "name: "+row.model+row.settings, "")
			w.setScript(turnsOfAgent(row.run(fix+lookAround), model.Say("First try."), row.test, model.Say("Now with a test.")))

			run := wantOutcomes(t, w.run(), "SHOP-1 ready")
			expect.Equal(t, "the cost", run.CostUSD, w.model.Spent().USD())
			expect.Equal(t, "the change", gitOutput(w.repo, "diff", "--name-only", "main", "autofix/SHOP-1"), "lib/total.sh\ntests/total_test.sh\n")
			turns := slices.DeleteFunc(w.requests(""), func(request model.Request) bool {
				expect.Equal(t, "the model", request.Model, row.model)
				return len(request.Tools) == 0
			})
			expect.Text(t, strings.Join(turns[0].Users, "\n"), "total is wrong", "Keep every function on one line.")
			expect.Text(t, turns[1].Outputs[0].Text(), "interfaces: 0")
			expect.NoText(t, turns[1].Outputs[0].Text(), modelKey, gitlabToken, sentryToken, "ran-")
			expect.Text(t, string(turns[2].Body), "First try.", "cannot be accepted yet")
			expect.Text(t, w.transcript(), "\n           interfaces: 0", "Now with a test.", "has finished.")
		})
	}
}

func TestADollarLimitHoldsRealClaudeCodeWithinItsTurn(t *testing.T) {
	t.Parallel()
	w := newAdapterWorld(t, "claude", "name: default", "limits: {usd_per_fix: 0.3}")
	w.setScript(script{fix: func(request model.Request) model.Reply {
		return claudeTools().command(fmt.Sprint("echo ", request.Turn))
	}})
	run := wantOutcomes(t, w.run(), "SHOP-1 issue_only cost_limit empty_diff")
	if run.CostUSD < 0.3 || run.CostUSD > 0.6 {
		t.Errorf("%d turns cost $%v", run.Attempts[0].Turns, run.CostUSD)
	}
}
