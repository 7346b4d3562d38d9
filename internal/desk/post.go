package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
)

// Post writes the letters that runs and answers call for. It only queues them,
// so that chat being down holds nothing up.
type Post struct {
	// Store is nil if the data folder cannot be opened, which leaves only AnnounceFailure.
	Store *state.Store
	// To lists where the maintainers read. It may be empty.
	To []job.Destination
	// SendNow makes one try, for a letter that cannot be queued.
	SendNow func(ctx context.Context, letter job.Letter) error
	Words   summarize.Chat
	Now     func() time.Time
}

// Announce tells the maintainers of a run, and each client whose fix it put on staging.
func (p Post) Announce(ctx context.Context, request night.Request, report job.Report) error {
	if report.FollowUp && !report.HasNews() {
		return p.invite(ctx, report)
	}
	message := p.Words.Morning(report)
	var err error
	// A maintainer's own words have no Person, and are not kept.
	if report.BugReport != nil && report.BugReport.Person != "" {
		var bug job.BugReport
		bug, err = p.Store.ChangeBugReport(ctx, report.BugReport.ID, func(bug *job.BugReport) { advance(bug, report) })
		if waitsForClick(bug) || bug.Stage == job.ReportMatched && !proposed(report) {
			message.Buttons = []job.Button{fixButton(bug)}
		}
	}
	id := fmt.Sprintf("run/%d/%d", report.Run, report.Started.UnixMilli())
	return errors.Join(err, p.toMaintainers(ctx, id, message, request.AnnounceAt), p.invite(ctx, report))
}

// AnnounceFailure tells the maintainers why a run could not start.
func (p Post) AnnounceFailure(ctx context.Context, failure error) error {
	return p.toMaintainers(ctx, fmt.Sprint("failure/", p.Now().UnixMilli()), p.Words.Failure(failure), time.Time{})
}

// proposed reports whether a run opened a merge request.
func proposed(run job.Report) bool {
	return len(run.Projects) > 0 && slices.ContainsFunc(run.Projects[0].Results, func(result job.Result) bool { return result.Verdict.Publishes() })
}

func fixButton(bug job.BugReport) job.Button {
	return job.Button{Label: "Fix " + bug.Name() + " from its words", Action: job.FixIt, Report: bug.ID}
}

// advance moves a bug report on by what its run did. One that stays as it is gets another run.
func advance(bug *job.BugReport, run job.Report) {
	if bug.Stage != run.BugReport.Stage || len(run.Projects) == 0 {
		return
	}
	project := run.Projects[0]
	outcome, cause := job.Failed, job.Key("")
	if len(project.Results) > 0 {
		last := project.Results[len(project.Results)-1]
		outcome, cause = last.Verdict.Outcome, last.Task.Cause()
	}
	switch {
	case project.Matched != "":
		// From here on the error is retried like any other.
		bug.Stage, bug.Match, bug.Cause = job.ReportMatched, project.Matched, cause
	case bug.Stage == job.ReportReceived:
		if outcome != job.Failed {
			bug.Stage = job.ReportFiled
		}
	case outcome == job.Failed || outcome == job.Skipped && project.Results[0].MergeRequestURL == "":
		// Money is spent on words only at a click, so the next try needs another.
		bug.Stage = job.ReportFiled
	default:
		bug.Stage = job.ReportTried
	}
}

func (p Post) toMaintainers(ctx context.Context, id string, message job.Message, due time.Time) (err error) {
	if now := p.Now(); due.Before(now) {
		due = now
	}
	for _, to := range p.To {
		letter := job.Letter{ID: id, To: to, Message: message, Due: due}
		if p.Store == nil || p.Store.PostLetter(ctx, letter) != nil {
			// A full disk is just what the maintainers must hear of.
			err = errors.Join(err, p.SendNow(context.WithoutCancel(ctx), letter))
		}
	}
	return err
}

// invite asks clients to try their fixes, once for each fix.
func (p Post) invite(ctx context.Context, run job.Report) error {
	bugs, err := p.Store.BugReports(ctx)
	for _, project := range run.Projects {
		for _, bug := range bugs {
			// The newest fix counts, should there be several.
			for _, fix := range slices.Backward(project.Staging.Fixes) {
				if bug.Project != project.Name || !slices.ContainsFunc(fix.Keys, bug.Concerns) {
					continue
				}
				if fix.Commit != bug.Trial.Commit {
					err = errors.Join(err, p.inviteTo(ctx, bug, fix, project.Staging.URL))
				}
				break
			}
		}
	}
	return err
}

// inviteTo tells the client nothing but their own words and the address.
func (p Post) inviteTo(ctx context.Context, bug job.BugReport, fix job.StagedFix, address string) error {
	message := job.Say("A fix for " + bug.Name() + " is ready to try.")
	message.Add(job.Span{Text: "You reported: "}, p.Words.Quote(bug.Text, quoteWidth))
	message.Add(job.Span{Text: "Please try it at "}, job.Span{Text: address, URL: address}, job.Span{Text: " and answer below. It can take a few minutes to arrive there."})
	message.Buttons = []job.Button{{Label: "It works", Action: job.ItWorks, Report: bug.ID}, {Label: "Still broken", Action: job.StillBroken, Report: bug.ID}}
	letter := job.Letter{ID: "try/" + bug.ID + "/" + fix.Commit, To: job.ToBot, Channel: bug.Channel, Message: message, Due: p.Now()}
	if err := p.Store.PostLetter(ctx, letter); err != nil {
		return err
	}
	_, err := p.Store.ChangeBugReport(ctx, bug.ID, func(bug *job.BugReport) {
		bug.Trial = job.Trial{MergeRequest: fix.MergeRequest, URL: fix.URL, Commit: fix.Commit}
	})
	return err
}

func (p Post) answer(ctx context.Context, bug job.BugReport) error {
	found := " works on staging"
	if bug.Trial.Answer == job.StillBroken {
		found = " is still broken on staging"
	}
	var message job.Message
	message.Add(job.Span{Text: bug.Project + ": "}, job.Span{Text: "the fix for " + bug.Name(), URL: bug.Trial.URL},
		job.Span{Text: found, Style: job.Strong}, job.Span{Text: ", says the client."})
	if bug.Trial.Answer == job.StillBroken && bug.Stage == job.ReportMatched {
		// The match may have been wrong.
		message.Buttons = []job.Button{fixButton(bug)}
	}
	return p.toMaintainers(ctx, string(answerKey(bug)), message, time.Time{})
}
