package job

// Outcome is what became of one error.
type Outcome string

// The outcomes, as `run --json` prints them.
const (
	Ready     Outcome = "ready"
	Draft     Outcome = "draft"
	IssueOnly Outcome = "issue_only"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
)

// Verdict is Go's judgment of a change.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	Proven  bool    `json:"proven"`
	// Reasons say why the outcome is not Ready.
	Reasons []Reason `json:"reasons"`
	Checks  []Check  `json:"checks"`
}

// Check is one of the project's commands, run by Go on the change.
type Check struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Output  string `json:"output"`
}

// Reason is one cause of an outcome: a code for scripts and a sentence for people.
type Reason struct {
	Code ReasonCode `json:"code"`
	Text string     `json:"text"`
}

// ReasonCode is public: scripts read it from `run --json`.
type ReasonCode string

// Why a fixer stopped early.
const (
	TurnLimit       ReasonCode = "turn_limit"
	TimeLimit       ReasonCode = "time_limit"
	CostLimit       ReasonCode = "cost_limit"
	ContextLimit    ReasonCode = "context_limit"
	ModelIncomplete ReasonCode = "model_incomplete"
)

// Why a change is a Draft.
const (
	BuildFailed ReasonCode = "build_failed"
	LintFailed  ReasonCode = "lint_failed"
	TestsFailed ReasonCode = "tests_failed"
)

// Why there is no merge request.
const (
	NotFixable     ReasonCode = "not_fixable"
	EmptyDiff      ReasonCode = "empty_diff"
	AlreadyHandled ReasonCode = "already_handled"
	Broke          ReasonCode = "error"
)
