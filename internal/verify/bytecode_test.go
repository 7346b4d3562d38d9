package verify_test

import (
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/verify/runner"
)

const (
	// Only the compiler gives this warning, so it tells whether a file was compiled.
	compiled   = "SyntaxWarning"
	pythonCart = `def total(): return 1
def warns(): assert (1, 2)
def strict(): assert 0
def order(): return list({16, 8, 0})
`
	showTotal = `python3 -c 'import cart; print("total", cart.total(), "in", cart.total.__code__.co_filename)'`
)

// afterPythonBase runs a command on the base, and returns a way to run others in clean copies.
func afterPythonBase(t *testing.T, line string) (onBase string, check func(line string) string) {
	t.Parallel()
	p := newProject(t, scenario{Needs: []string{"python3"}, base: map[string]string{"cart.py": pythonCart}})
	var results runner.Results
	running := func(line string) func(job.Workspace) error {
		return func(workspace job.Workspace) (err error) {
			results, err = runner.Suite{Command: job.Command{Line: line}}.Run(t.Context(), workspace, runner.Selection{})
			return err
		}
	}
	expect.NoError(t, p.Prepared.Base(t.Context(), running(line)))
	return results.Output, func(line string) string {
		expect.NoError(t, p.Prepared.Clean(t.Context(), nil, running(line)))
		return results.Output
	}
}

func TestPythonCompilesTheBaseOnceAndMissesNoChange(t *testing.T) {
	onBase, check := afterPythonBase(t, showTotal)
	expect.Text(t, onBase, compiled, "total 1")
	expect.Equal(t, "a later check", check(showTotal), "total 1 in cart.py")
	expect.Equal(t, "a moved file", check("mkdir shop && mv cart.py shop && cd shop && "+showTotal), "total 1 in shop/cart.py")

	const sameSizeAndTime = "cp -p cart.py was && sed 's/return 1/return 2/' was >cart.py && touch -r was cart.py && "
	// The second check finds nothing of the first.
	for range 2 {
		expect.Text(t, check(sameSizeAndTime+showTotal), compiled, "total 2")
	}
	expect.Text(t, check(`for file in "$AUTOFIXD_BYTECODE"/*/*; do : >"$file"; done; `+showTotal), compiled, "total 1")
}

func TestKeptBytecodeChangesNoResult(t *testing.T) {
	const showOrder = `python3 -W ignore -c 'import cart; print(cart.order())'`
	onBase, check := afterPythonBase(t, showOrder)
	expect.Equal(t, "a set's order", check(showOrder), onBase)
	expect.Text(t, check(`python3 -O -c 'import cart; print("no assert:", cart.strict())'`), "no assert: None")
	expect.Text(t, check(`python3 -W error -c 'import cart'`), "SyntaxError")
	// Import hooks such as beartype's name the arguments.
	expect.Equal(t, "a call by names", check(`python3 -c 'from importlib.machinery import SourceFileLoader as Loader
exec(Loader("a", "a.py").source_to_code(data=b"print(3)", path="a.py"))'`), "3")

	broken := check("echo 'def (' >cart.py; " + showOrder)
	expect.Text(t, broken, "SyntaxError")
	expect.NoText(t, broken, "autofixd", "importlib", "FileNotFoundError")
}
