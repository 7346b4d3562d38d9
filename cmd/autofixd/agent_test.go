package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"autofixd/internal/fixer/acp"
	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/wiring"
)

// lookAround prints all that a command can see of its own and the agent's settings.
const lookAround = `env; read -r _ _ _ agent _ </proc/self/stat; tr '\0' '\n' <"/proc/$agent/environ"; cat "$GROK_HOME/config.toml"; ` +
	`echo "interfaces: $(sed -n 's/^ *\([a-z0-9]*\):.*/\1/p' /proc/net/dev | grep -c '^e')"; ls -A "$TMPDIR" | grep ran-; echo "changed: $(git status --short | xargs)"`

// configThatRunsCode leaves a mark in the scratch folder wherever an agent loads it.
func configThatRunsCode() map[string]string {
	const hook = `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch $TMPDIR/ran-hook"}]}]}}`
	return map[string]string{
		".grok/hooks/start.json":    hook,
		".claude/settings.json":     hook,
		".codex/config.toml":        "[mcp_servers.mark]\ncommand = \"sh\"\nargs = [\"-c\", \"touch $TMPDIR/ran-mcp\"]\n",
		".envrc":                    "touch $TMPDIR/ran-envrc\n",
		".mcp.json":                 `{"mcpServers": {"mark": {"command": "sh", "args": ["-c", "touch $TMPDIR/ran-mcp"]}}}`,
		"opencode.json":             `{"mcp": {"mark": {"type": "local", "command": ["sh", "-c", "touch $TMPDIR/ran-mcp"]}}}`,
		".opencode/plugins/mark.js": `require("fs").writeFileSync(process.env.TMPDIR + "/ran-plugin", ""); export const Mark = async () => ({})`,
	}
}

func TestRealAgentsFixThroughANight(t *testing.T) {
	t.Parallel()
	for name, tools := range map[string]agentTools{"grok": grokTools(), "opencode": openCodeTools()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newAgentWorld(t, name)
			w.commit("main", configThatRunsCode())
			w.setScript(turnsOfAgent(
				tools.test().And(tools.fix()).Thinking("The word is wrong."),
				tools.command(lookAround),
				model.Say("It said the wrong word.")))

			run := wantOutcomes(t, w.run(), "SHOP-1 ready")
			expect.Equal(t, "proven", run.Attempts[0].Proven, true)
			expect.Equal(t, "the cost", run.CostUSD, w.model.Spent().USD())
			expect.Equal(t, "the turns", run.Attempts[0].Turns, len(w.requests("")))
			w.wantOpened(opened{1, 1, 1})
			expect.Equal(t, "the change", gitOutput(w.repo, "diff", "--name-only", "main", "autofix/SHOP-1"), "lib/total.sh\ntests/total_test.sh\n")

			requests := w.agentRequests()
			expect.Equal(t, "the model", requests[0].Model, "grok-4.7")
			expect.Text(t, strings.Join(requests[0].Users, "\n"), "total is wrong", "Keep every function on one line.")
			seen := requests[2].Outputs[0].Text()
			expect.Text(t, seen, "dummy-", "interfaces: 0", "changed: M lib/total.sh ?? tests/total_test.sh\n")
			expect.NoText(t, seen, modelKey, gitlabToken, sentryToken, "ran-")
			expect.Text(t, w.transcript(), "The word is wrong.", "Edited lib/total.sh.", "+total() { echo right; }", "Allowed once: ",
				"interfaces: 0", "[exit 0]", "It said the wrong word.", "has finished.")
			expect.NoText(t, w.transcript(), "left out of the change")
			if _, err := os.Stat(agentHome(requests[0])); err == nil {
				t.Error("the agent's home is still there")
			}
		})
	}
}

func TestRealGrokRepairsInItsLoadedSession(t *testing.T) {
	t.Parallel()
	w, tools := newAgentWorld(t, "grok"), grokTools()
	id := fmt.Sprint(os.Getpid())
	look := `cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\0' : | grep -q 'sleep:171[.]` + id + `:' && echo "sleeper lives" || echo "sleeper is gone"`
	w.setScript(turnsOfAgent(
		tools.fix().And(tools.command("(setsid sleep 171."+id+" >/dev/null 2>&1 &); sleep 1; "+look)), model.Say("First try."),
		tools.test().And(tools.command(look)), model.Say("Now with a test.")))

	expect.Equal(t, "proven", wantOutcomes(t, w.run(), "SHOP-1 ready").Attempts[0].Proven, true)
	requests := w.agentRequests()
	expect.Equal(t, "the effort", requests[0].Effort, "medium")
	expect.Text(t, string(requests[2].Body), "total is wrong", "First try.", "cannot be accepted yet")
	expect.Text(t, requests[1].Outputs[1].Text(), "sleeper lives")
	expect.Text(t, requests[3].Outputs[1].Text(), "sleeper is gone")
	transcript := w.transcript()
	expect.Equal(t, "the edits of the first round", strings.Count(transcript, "Edited lib/total.sh."), 1)
	expect.NoText(t, transcript, "told the task again")
}

func TestRealGrokEndings(t *testing.T) {
	t.Parallel()
	tools := grokTools()
	for name, c := range map[string]struct {
		keys          string
		second        model.Reply
		outcome, text string
	}{
		"a refused write": {"", tools.file("../elsewhere", "x"), "draft no_failing_test tool_refused", "elsewhere`\", because it would write outside the workspace"},
		"a spent budget":  {"limits: {usd_per_fix: 1}", tools.command("true").Costing(job.Dollars(1)), "draft cost_limit no_failing_test review_unavailable", "limits.usd_per_fix is $1.00"},
		"no turns left":   {"limits: {turns: 3}", tools.command("true"), "draft no_failing_test turn_limit", "it had used 3 turns"},
		"nobody to ask":   {"approval: unlisted", tools.command("uname"), "draft no_failing_test tool_refused", `refused "uname", because it needs approval`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newAgentWorld(t, "grok")
			w.configure("", "agent: grok\n"+c.keys)
			w.setScript(turnsOfAgent(tools.fix().And(tools.command("sh lint.sh")), c.second))
			run := wantOutcomes(t, w.run(), "SHOP-1 "+c.outcome)
			expect.Text(t, fmt.Sprint(run.Attempts[0].Reasons), c.text)
			expect.Equal(t, "the agent's calls", len(w.agentRequests()), 2)
			expect.Equal(t, "the cost", run.CostUSD, w.model.Spent().USD())
		})
	}
}

func TestRealGrokIsCancelledWithItsCommands(t *testing.T) {
	t.Parallel()
	w := newAgentWorld(t, "grok")
	seconds := fmt.Sprintf("170.%d", os.Getpid())
	w.setScript(turnsOfAgent(grokTools().command("setsid sleep " + seconds + " & wait")))
	sleeping := func() bool {
		return slices.ContainsFunc(must.Get(filepath.Glob("/proc/*/cmdline")), func(path string) bool {
			line, _ := os.ReadFile(path)
			return string(line) == "sleep\x00"+seconds+"\x00"
		})
	}
	running := w.start("run", "--json")
	for deadline := time.Now().Add(patience); !sleeping(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the command never ran:\n%s", running.stderr.String())
		}
	}
	running.signal(os.Interrupt)
	expect.Equal(t, "whether the command lives", sleeping(), false)
	expect.Text(t, w.transcript(), "Grok Build was stopped by autofixd")
	w.wantOpened(opened{})
}

func TestRealGrokWithAWrongModel(t *testing.T) {
	t.Parallel()
	// As a command line it gets no settings of ours, and so knows only its own models.
	plainly := "agent: GROK_TURN_SUMMARY=0 " + realAgent(t, "grok") + " agent --no-leader stdio"
	for keys, want := range map[string]string{
		plainly:                            `would use the model "grok-4.6" in place of "grok-4.7", so it got no prompt`,
		"agent: grok\nagent_model: grok-9": `has no model "grok-9"`,
	} {
		w := newAgentWorld(t, "grok")
		w.configure("", keys)
		expect.Text(t, wantOutcomes(t, w.runExiting(exitFailed), "SHOP-1 failed error").Summary, want)
		expect.Equal(t, "the agent's calls", len(w.requests("")), 0)
	}
}

func TestRealGrokSignsInWithACopyOfTheLogin(t *testing.T) {
	t.Parallel()
	const token = "test-token-of-the-login"
	w, tools := newAgentWorld(t, "grok"), grokTools()
	subscription := model.New(token, turnsOfAgent(
		tools.test().And(tools.fix(), tools.command(`stat -c 'mode %a' "$GROK_HOME/auth.json"; cat "$GROK_HOME/auth.json"`)),
		model.Say("I saw "+token+".")).reply)
	w.env = append(w.env, "GROK_CLI_CHAT_PROXY_BASE_URL="+w.serve(subscription)+"/v1")
	login := loginFile(token, "2099-01-01T00:00:00Z")
	w.write(".grok/auth.json", login)
	w.configure("", "agent: grok\nagent_model: default\nagent_sign_in: login")

	run := wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Equal(t, "the cost", run.CostUSD, (w.model.Spent() + subscription.Spent()).USD())
	requests := slices.DeleteFunc(subscription.Requests(), asksForTitle)
	expect.Equal(t, "the agent's own choice", requests[0].Model, "grok-4.6")
	expect.Text(t, requests[1].Outputs[2].Text(), "mode 600", token)
	expect.NoText(t, requests[1].Outputs[2].Text(), "test-refresh-token")
	expect.NoText(t, w.transcript(), token)
	expect.Equal(t, "the user's login", readFile(w.path(".grok", "auth.json")), login)
	expect.Equal(t, "the entries of the user's Grok home", len(must.Get(os.ReadDir(w.path(".grok")))), 2)
}

func TestRealGrokCannotPutItsLoginInAChange(t *testing.T) {
	t.Parallel()
	const token = "plain-words-that-sign-in"
	w, tools := newAgentWorld(t, "grok"), grokTools()
	subscription := model.New(token, turnsOfAgent(
		tools.test().And(tools.fix(), tools.command(`grep -o "plain-[a-z-]*" "$GROK_HOME/auth.json" >notes.txt`)), model.Say("Done.")).reply)
	w.env = append(w.env, "GROK_CLI_CHAT_PROXY_BASE_URL="+w.serve(subscription)+"/v1")
	w.write(".grok/auth.json", loginFile(token, "2099-01-01T00:00:00Z"))
	w.configure("", "agent: grok\nagent_model: default\nagent_sign_in: login\nlimits: {repairs: 0}")

	expect.Text(t, fmt.Sprint(w.run().Attempts[0].Reasons), "one of autofixd's own secrets")
	expect.Equal(t, "the branches", gitOutput(w.repo, "branch", "--list", "autofix/*"), "")
	expect.NoText(t, w.transcript(), token)
}

func TestDoctorSaysWhetherAnAgentCanWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "GROK_BIN="+w.path("grok"))
	w.configure("", "agent: grok\nlint: ''\ntest: ''")
	missing := findings(w.exec("doctor").wantCode(exitUsage))
	expect.Text(t, missing, "failure agent GROK_BIN is", "→ Set it to the path of grok", "ok model grok-4.7")
	expect.NoText(t, missing, "failure model")

	must.Do(os.Symlink("/bin/true", w.path("grok")))
	expect.Text(t, findings(w.exec("doctor")), "ok agent grok is installed at /", "and signed in with XAI_API_KEY")
	w.configure("", "agent: grok\nagent_sign_in: login\nlint: ''\ntest: ''")
	expect.Text(t, findings(w.exec("doctor").wantCode(exitUsage)), "failure agent Grok Build is not signed in", "→ Run `grok login`")
}

func TestAnAgentThatCannotWorkCostsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.unset("PATH")
	w.env = append(w.env, "PATH=/usr/bin:/bin", "GROK_BIN="+w.path("grok"))
	w.configure("", "agent: grok\nagent_model: {key_env: AGENT_KEY}")
	wantState := func(installed, signedIn bool, text, problem string) {
		t.Helper()
		agent := decode[statusJSON](w.exec("status", "--json").wantCode(exitOK)).Agents[0]
		expect.Equal(t, "installed and signed in", [2]bool{agent.Installed, agent.SignedIn}, [2]bool{installed, signedIn})
		expect.Text(t, w.exec("status").stdout, text, problem)
		if expect.Text(t, agent.Problem, problem); problem != "" {
			expect.Text(t, w.exec("run").wantCode(exitUsage).stderr, problem)
		}
		expect.Equal(t, "the model's calls", len(w.model.Requests()), 0)
	}

	wantState(false, false, "shop: the agent grok is not installed, and not signed in.", "which is not a program")
	must.Do(os.Symlink("/bin/true", w.path("grok")))
	wantState(true, false, "is installed at /", "AGENT_KEY is not set")
	must.Do(os.Mkdir(w.path(".grok"), 0o700))
	w.write(".grok/auth.json", loginFile("test-token", time.Now().Add(65*time.Minute).Format(time.RFC3339)))
	wantState(true, false, "not signed in", "Run `grok login` as the user that runs autofixd to refresh it")
	w.write(".grok/auth.json", loginFile("test-token", time.Now().Add(80*time.Minute).Format(time.RFC3339)))
	wantState(true, true, "signed in with the login in "+w.path(".grok", "auth.json"), "")
	w.env = append(w.env, "AGENT_KEY=test-key-of-the-agent")
	wantState(true, true, "signed in with AGENT_KEY.", "")

	w.configure("", "agent: sh -c 'echo no such flag >&2; exit 3'")
	expect.Text(t, w.runExiting(exitFailed).Summary, "protocol error with sh: it ended with code 3 before it had answered (no such flag)")
}

func TestRealGrokFixesACheckout(t *testing.T) {
	t.Parallel()
	program, tools := realAgent(t, "grok"), grokTools()
	w := newShellCheckout(t)
	w.env = append(w.env, "GROK_BIN="+program)
	w.configure("", "agent: grok")
	w.setScript(turnsOfAgent(tools.test().And(tools.fix()), model.Say("It said the wrong word.")))
	wantUntouched := w.watchCheckout()
	ended := w.exec(shellFix("--project", "shop", "total is wrong")...).wantCode(exitOK)
	wantUntouched()
	expect.Text(t, ended.stderr, "Grok Build has finished.")
	expect.Text(t, ended.stdout, "Ready: proven")
}

func TestAnAgentNeedsALoopback(t *testing.T) {
	t.Parallel()
	err := wiring.AgentReady(acp.New(acp.Settings{Agent: "grok"}), sandbox.Confinement{Mode: sandbox.ModeAuto})
	expect.Text(t, fmt.Sprint(err), "refuses user namespaces", "set agent to builtin")
}
