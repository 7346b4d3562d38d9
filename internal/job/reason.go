package job

import "slices"

// Reason is one cause of an outcome: a code for scripts and a sentence for people.
type Reason struct {
	Code ReasonCode `json:"code"`
	// Text is plain text of a sentence or two.
	Text string `json:"text"`
	// Detail is the exact output behind Text, if there is any.
	Detail string `json:"detail,omitempty"`
	// Repairable means that the fixer could remove the reason by changing its diff.
	Repairable bool `json:"-"`
	// Transient means that an outage, a stalled model or the day's budget is behind it.
	Transient bool `json:"-"`
	// Objection is the test behind ReviewTestFails.
	Objection *Objection `json:"-"`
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
	Repeating       ReasonCode = "repeating"
	ToolRefused     ReasonCode = "tool_refused"
	AgentCancelled  ReasonCode = "agent_cancelled"
)

// What the checks have against a change.
const (
	BuildFailed          ReasonCode = "build_failed"
	LintFailed           ReasonCode = "lint_failed"
	LintFailedOnBase     ReasonCode = "lint_failed_on_base"
	TestsFailed          ReasonCode = "tests_failed"
	TestRegressed        ReasonCode = "test_regressed"
	TestRemoved          ReasonCode = "test_removed"
	TestSkipped          ReasonCode = "test_skipped"
	TestEdited           ReasonCode = "test_edited"
	TestFlaky            ReasonCode = "test_flaky"
	NoTestsRan           ReasonCode = "no_tests_ran"
	NoFailingTest        ReasonCode = "no_failing_test"
	TestNeedsFix         ReasonCode = "test_needs_fix"
	TestsInseparable     ReasonCode = "tests_inseparable"
	TestRedOnBase        ReasonCode = "test_red_on_base"
	TestSkippedOnBase    ReasonCode = "test_skipped_on_base"
	TestFailsDifferently ReasonCode = "test_fails_differently"
	EditableInstall      ReasonCode = "editable_install"
	HidesSymptom         ReasonCode = "hides_symptom"
	ReviewTestFails      ReasonCode = "review_test_fails"
	ReviewUnavailable    ReasonCode = "review_unavailable"
	EvidenceLost         ReasonCode = "evidence_lost"
	FormatChanged        ReasonCode = "format_changed"
	BaseMoved            ReasonCode = "base_moved"
)

// Why there is no change, or none that may be pushed.
const (
	NotFixable      ReasonCode = "not_fixable"
	NeedsMaintainer ReasonCode = "needs_maintainer"
	EmptyDiff       ReasonCode = "empty_diff"
	ProtectedPath   ReasonCode = "protected_path"
	LinkLeaves      ReasonCode = "link_leaves_repository"
	HoldsSecret     ReasonCode = "holds_secret"
	DamagedFile     ReasonCode = "damaged_file"
	TooLarge        ReasonCode = "too_large"
	Unrelated       ReasonCode = "unrelated"
)

// Why an error was skipped, or its attempt failed.
const (
	AlreadyHandled ReasonCode = "already_handled"
	Declined       ReasonCode = "declined"
	SameCause      ReasonCode = "same_cause"
	InPersonsHand  ReasonCode = "in_hand"
	PushRule       ReasonCode = "push_rule"
	ReviewBacklog  ReasonCode = "open_merge_requests"
	ProjectBroken  ReasonCode = "project_broken"
	Broke          ReasonCode = "error"
)

// ReasonRule is the best outcome that a reason allows.
type ReasonRule struct {
	Code    ReasonCode
	Outcome Outcome
}

// Reasons is the table of all reasons. A test holds it against the constants above and against the manual.
func Reasons() []ReasonRule {
	return []ReasonRule{
		{TurnLimit, Draft},
		{TimeLimit, Draft},
		{CostLimit, Draft},
		{ContextLimit, Draft},
		{ModelIncomplete, Draft},
		{Repeating, Draft},
		{ToolRefused, Draft},
		{AgentCancelled, Draft},

		{BuildFailed, Draft},
		{LintFailed, Draft},
		{LintFailedOnBase, Draft},
		{TestsFailed, Draft},
		{TestRegressed, Draft},
		{TestRemoved, Draft},
		{TestSkipped, Draft},
		{TestEdited, Draft},
		{TestFlaky, Draft},
		{NoTestsRan, Draft},
		{NoFailingTest, Draft},
		{TestNeedsFix, Draft},
		{TestsInseparable, Draft},
		{TestRedOnBase, Draft},
		{TestSkippedOnBase, Draft},
		{TestFailsDifferently, Draft},
		{EditableInstall, Draft},
		{HidesSymptom, Draft},
		{ReviewTestFails, Draft},
		{ReviewUnavailable, Draft},
		{EvidenceLost, Draft},
		{FormatChanged, Draft},
		{BaseMoved, Draft},

		{NotFixable, IssueOnly},
		{NeedsMaintainer, IssueOnly},
		{EmptyDiff, IssueOnly},
		{ProtectedPath, IssueOnly},
		{LinkLeaves, IssueOnly},
		{HoldsSecret, IssueOnly},
		{DamagedFile, IssueOnly},
		{TooLarge, IssueOnly},
		{Unrelated, IssueOnly},

		{AlreadyHandled, Skipped},
		{Declined, Skipped},
		{SameCause, Skipped},
		{InPersonsHand, Skipped},
		{PushRule, Skipped},
		{ReviewBacklog, Skipped},
		{ProjectBroken, Failed},
		{Broke, Failed},
	}
}

// withholds is true for a code that the table lacks, so that an oversight pushes nothing.
func (c ReasonCode) withholds() bool { return !slices.Contains(Reasons(), ReasonRule{c, Draft}) }

// Withheld reports whether one of the reasons keeps a change from being pushed.
func Withheld(reasons []Reason) bool {
	return slices.ContainsFunc(reasons, func(reason Reason) bool { return reason.Code.withholds() })
}
