package verify_test

import (
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/verify/runner"
)

func TestPythonCompilesTheBaseOnceAndMissesNoChange(t *testing.T) {
	t.Parallel()
	// Only the compiler gives this warning, so it tells whether a file was compiled.
	const source, compiled = "def total(): return 1\ndef warns(): assert (1, 2)\ndef strict(): assert 0\n", "SyntaxWarning"
	const show = `python3 -c 'import cart; print("total", cart.total(), "in", cart.total.__code__.co_filename)'`
	p := newProject(t, scenario{Needs: []string{"python3"}, base: map[string]string{"cart.py": source}})
	var output string
	running := func(line string) func(job.Workspace) error {
		return func(workspace job.Workspace) error {
			results, err := runner.Suite{Command: job.Command{Line: line}}.Run(t.Context(), workspace, runner.Selection{})
			output = results.Output
			return err
		}
	}
	check := func(line string) string {
		expect.NoError(t, p.Prepared.Clean(t.Context(), nil, running(line)))
		return output
	}
	expect.NoError(t, p.Prepared.Base(t.Context(), running(show)))
	expect.Text(t, output, compiled, "total 1")

	expect.Equal(t, "a later check", check(show), "total 1 in cart.py")
	expect.Equal(t, "a moved file", check("mkdir shop && mv cart.py shop && cd shop && "+show), "total 1 in shop/cart.py")
	const sameSizeAndTime = "cp -p cart.py was && sed 's/return 1/return 2/' was >cart.py && touch -r was cart.py && "
	for range 2 {
		expect.Text(t, check(sameSizeAndTime+show), compiled, "total 2")
	}
	expect.Text(t, check(`for file in "$AUTOFIXD_BYTECODE"/*/*; do : >"$file"; done; `+show), compiled, "total 1")
	expect.Text(t, check(`python3 -O -c 'import cart; print("no assert:", cart.strict())'`), "no assert: None")

	expect.Text(t, check("echo 'def (' >cart.py; "+show), "SyntaxError")
	expect.NoText(t, output, "autofixd", "importlib", "FileNotFoundError")
}
