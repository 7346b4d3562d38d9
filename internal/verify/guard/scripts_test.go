package guard

import (
	"strings"
	"testing"

	"autofixd/internal/job"
)

func TestScriptsAreWhatTheCommandsStart(t *testing.T) {
	for commands, want := range map[job.Commands]string{
		{Lint: "./lint.sh && CI=1 bash ci/more.sh src/app.js", Test: "node run.js"}: "ci/more.sh lint.sh run.js",
		{Dir: "web", Test: "../tools/check", Lint: "../../outside.sh"}:              "tools/check",
		{Lint: "ruff check app.py", Test: "python -m pytest tests/test_app.py"}:     "",
		{Test: ". ~/venv/bin/activate && ~/bin/check"}:                              "",
		{Test: "/usr/bin/make test", Build: "$TOOL generate", Setup: "if ("}:        "",
	} {
		if got := strings.Join(Scripts(commands), " "); got != want {
			t.Errorf("Scripts(%+v) = %q, want %q", commands, got, want)
		}
	}
}
