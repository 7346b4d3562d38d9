package main

import (
	"strings"

	"autofixd/internal/job"
)

// runJSON is what `run --json` prints. Scripts depend on these names.
type runJSON struct {
	Run      int64         `json:"run"`
	Summary  string        `json:"summary"`
	CostUSD  float64       `json:"cost_usd"`
	Attempts []attemptJSON `json:"attempts"`
	// Revisions is what was done about merge requests that were open already.
	Revisions []revisionJSON `json:"revisions"`
}

type revisionJSON struct {
	Project         string `json:"project"`
	SentryIssue     string `json:"sentry_issue"`
	Action          string `json:"action"`
	MergeRequestURL string `json:"merge_request_url"`
	Text            string `json:"text"`
}

type attemptJSON struct {
	Project         string       `json:"project"`
	SentryIssue     string       `json:"sentry_issue"`
	Outcome         job.Outcome  `json:"outcome"`
	Proven          bool         `json:"proven"`
	Reasons         []reasonJSON `json:"reasons"`
	Branch          string       `json:"branch"`
	IssueURL        string       `json:"issue_url"`
	MergeRequestURL string       `json:"merge_request_url"`
	Patch           string       `json:"patch"`
	Turns           int          `json:"turns"`
	CostUSD         float64      `json:"cost_usd"`
	BeforeDeploy    string       `json:"before_deploy"`
}

type reasonJSON struct {
	Code job.ReasonCode `json:"code"`
	Text string         `json:"text"`
}

func newRunJSON(report job.RunReport) runJSON {
	out := runJSON{
		Run: report.Run, Summary: report.Summary, CostUSD: report.Cost.USD(), Attempts: []attemptJSON{},
		Revisions: []revisionJSON{},
	}
	for _, project := range report.Projects {
		for _, result := range project.Results {
			out.Attempts = append(out.Attempts, newAttemptJSON(result))
		}
		for _, revised := range project.Revised {
			out.Revisions = append(out.Revisions, revisionJSON{
				project.Name, revised.Name, strings.ToLower(string(revised.Action)), revised.URL, revised.Said(),
			})
		}
	}
	return out
}

func newAttemptJSON(result job.Result) attemptJSON {
	out := attemptJSON{
		Project: result.Project, SentryIssue: result.Task.Name,
		Outcome: result.Verdict.Outcome, Proven: result.Verdict.Proven, Reasons: []reasonJSON{},
		IssueURL: result.IssueURL, MergeRequestURL: result.MergeRequestURL, Patch: result.PatchPath,
		Turns: result.Fix.Ending.Turns, CostUSD: result.Cost.USD(), BeforeDeploy: result.Words.ToDo(),
	}
	if result.Verdict.Publishes() {
		out.Branch = result.Task.Branch
	}
	for _, reason := range result.Verdict.Reasons {
		out.Reasons = append(out.Reasons, reasonJSON{reason.Code, reason.Text})
	}
	return out
}
