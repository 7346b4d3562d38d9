package job

// Evidence is what Go saw when it ran the project's commands. No model writes any of it.
type Evidence struct {
	// Base is the commit that the change was checked against.
	Base string `json:"base"`
	// Checks are the build, lint and test commands that ran on the change.
	Checks []Check `json:"checks"`
	// Runners name what reported results for each test. With none, and a test
	// check, only exit codes were read.
	Runners []string `json:"runners"`
	// NewTests are the tests that the change adds, and the old ones that its
	// test files make fail on the base.
	NewTests []TestResult `json:"new_tests"`
	// SuiteBefore and SuiteAfter count the whole suite on the base and on the
	// change. They are nil where it did not run or gave no results for each test.
	SuiteBefore *Tally `json:"suite_before"`
	SuiteAfter  *Tally `json:"suite_after"`
	// AlreadyRed and Flaky name tests that count neither for nor against the change.
	AlreadyRed []string `json:"already_red"`
	Flaky      []string `json:"flaky"`
	// Refusal says what the sandbox seems to have refused on the base, and the remedy.
	Refusal string `json:"refusal,omitzero"`
	// Expectations holds the old and new lines of tests that now expect what only the fix does.
	Expectations string `json:"expectations,omitzero"`
	// Reproduce is one shell command that takes the fix out of a checkout, shows the new test
	// failing, and puts the fix back. It is made of FixFiles and FailingCommand. Where those are
	// empty, an earlier version wrote it, and it leaves the fix out.
	Reproduce      string   `json:"reproduce"`
	FixFiles       []string `json:"fix_files,omitzero"`
	FailingCommand string   `json:"failing_command,omitzero"`
	// Failure is what the new test printed without the fix.
	Failure string `json:"failure"`
	// ShowsError means that Failure holds the production error's type or message.
	ShowsError bool `json:"shows_error"`
}

// Check is one of the project's commands, run by Go.
type Check struct {
	// Name is "build", "lint" or "test".
	Name    string `json:"name"`
	Command string `json:"command"`
	Before  Status `json:"before"`
	After   Status `json:"after"`
}

// TestResult is one test without the fix and with it.
type TestResult struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Before Status `json:"before"`
	After  Status `json:"after"`
	// Old means that the base has this test, perhaps with fewer cases.
	Old bool `json:"old,omitzero"`
}

// Status is how a test or a command ended, in the words shown to a reviewer.
type Status string

// The statuses.
const (
	StatusPassed   Status = "passes"
	StatusFailed   Status = "fails"
	StatusSkipped  Status = "skipped"
	StatusFlaky    Status = "flaky"
	StatusUnloaded Status = "does not compile"
	StatusNotRun   Status = "not run"
)

// Tally counts a suite's tests.
type Tally struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}
