package main

import (
	"os"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
)

// lookAround prints all that a command can see of its own and the agent's settings.
const lookAround = `env; cat /proc/*/environ "$GROK_HOME/config.toml" 2>/dev/null | tr '\0' '\n' | sort -u | grep -a -i 'key\|token'; ` +
	`echo "interfaces: $(sed -n 's/^ *\([a-z0-9]*\):.*/\1/p' /proc/net/dev | grep -c '^e')"; ls -A "$TMPDIR" | grep ran-; echo "changed: $(git status --short | xargs)"`

// configThatRunsCode leaves a mark in the scratch folder wherever an agent loads it.
func configThatRunsCode() map[string]string {
	const hook = `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch $TMPDIR/ran-hook"}]}]}}`
	return map[string]string{
		".grok/hooks/start.json":    hook,
		".claude/settings.json":     hook,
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
			wantEqual(t, "proven", run.Attempts[0].Proven, true)
			wantEqual(t, "the cost", run.CostUSD, w.model.Spent().USD())
			wantEqual(t, "the turns", run.Attempts[0].Turns, len(w.requests("")))
			w.wantOpened(opened{1, 1, 1})
			wantEqual(t, "the change", gitOutput(w.repo, "diff", "--name-only", "main", "autofix/SHOP-1"), "lib/total.sh\ntests/total_test.sh\n")

			requests := w.agentRequests()
			wantEqual(t, "the model", requests[0].Model, "grok-4.7")
			wantText(t, strings.Join(requests[0].Users, "\n"), "total is wrong", "Keep every function on one line.")
			seen := requests[2].Outputs[0].Text()
			wantText(t, seen, "dummy-", "interfaces: 0", "changed: M lib/total.sh ?? tests/total_test.sh\n")
			wantNoText(t, seen, modelKey, gitlabToken, sentryToken, "ran-")
			wantText(t, w.transcript(), "The word is wrong.", "Edited lib/total.sh.", "+total() { echo right; }", "Allowed once: ",
				"interfaces: 0", "[exit 0]", "It said the wrong word.", "has finished.")
			if _, err := os.Stat(agentHome(requests[0])); err == nil {
				t.Error("the agent's home is still there")
			}
		})
	}
}
