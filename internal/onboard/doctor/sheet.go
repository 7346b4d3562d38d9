package doctor

import (
	"errors"
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

// Status is what a finding means for a night.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning" // a night runs, but does less or risks more than it should
	Failure Status = "failure" // a night, or a part of it, would not work
)

// Line is one finding.
type Line struct {
	// Project is empty for what all projects share.
	Project string `json:"project"`
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Text    string `json:"text"`
	Remedy  string `json:"remedy"`
	// Err is set for a failure.
	Err error `json:"-"`
}

// String indents all rows but the first, so that no command's output can pass for a finding.
func (l Line) String() string {
	head := fmt.Sprintf("%-8s %-11s", l.Status, l.Check)
	body := l.Text
	if l.Remedy != "" {
		body += "\n→ " + l.Remedy
	}
	return head + strings.ReplaceAll(body, "\n", "\n"+strings.Repeat(" ", len(head)))
}

// Sheet takes the findings on one project, or on what all share.
type Sheet struct {
	Project string
	Add     func(Line)
}

// OK notes what works.
func (s Sheet) OK(check, text string) {
	s.Add(Line{Project: s.Project, Check: check, Status: OK, Text: text})
}

// Warn notes what a night would go on with.
func (s Sheet) Warn(check, text, remedy string) {
	s.Add(Line{Project: s.Project, Check: check, Status: Warning, Text: text, Remedy: remedy})
}

// WarnInSentences is Warn for a text whose first sentence is the finding.
func (s Sheet) WarnInSentences(check, sentences string) {
	text, remedy, _ := strings.Cut(sentences, ". ")
	s.Warn(check, text, remedy)
}

// Failed notes err as a failure, and reports whether there was one.
func (s Sheet) Failed(check string, err error) bool {
	if err == nil {
		return false
	}
	line := Line{Project: s.Project, Check: check, Status: Failure, Text: err.Error(), Err: err}
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		line.Text, line.Remedy = problem.Cause, problem.Remedy
	}
	s.Add(line)
	return true
}

// NotTried notes a check that needs another, which failed.
func (s Sheet) NotTried(check, needed string) {
	s.Warn(check, "not tried, since the "+needed+" check failed", "Mend that, and run doctor again.")
}

// list names the first few of names.
func list(names []string) string {
	const most, longest = 8, 120
	return clip.Names(names, most, longest)
}
