package frontend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/state"
	"autofixd/internal/state/outbox"
	"autofixd/internal/summarize"
	"autofixd/internal/text/richtext"
)

// Announcer writes the messages that runs and answers call for. It only queues them,
// so that chat being down holds nothing up.
type Announcer struct {
	// Store is nil if the data folder cannot be opened, which leaves only AnnounceFailure.
	Store *state.Store
	// To lists where the maintainers read. It may be empty.
	To []outbox.Destination
	// SendNow makes one try, for a message that cannot be queued.
	SendNow func(ctx context.Context, entry outbox.Entry) error
	Words   summarize.Chat
	Now     func() time.Time
}

// Announce tells the maintainers of a run, and each client whose fix it put on staging.
func (p Announcer) Announce(ctx context.Context, request night.Request, report job.RunReport) error {
	if report.FollowUp && !report.HasNews() {
		return p.invite(ctx, report)
	}
	message := p.Words.Morning(report)
	var err error
	// A maintainer's own words have no Person, and are not kept.
	if report.BugReport != nil && report.BugReport.Person != "" {
		var bug job.BugReport
		bug, err = p.Store.ChangeBugReport(ctx, report.BugReport.ID, func(bug *job.BugReport) { advance(bug, report) })
		if waitsForClick(bug) || bug.Phase == job.ReportMatched && !proposed(report) {
			message.Buttons = []richtext.Button{fixButton(bug)}
		}
	}
	id := fmt.Sprintf("run/%d/%d", report.Run, report.Started.UnixMilli())
	return errors.Join(err, p.toMaintainers(ctx, id, message, request.AnnounceAt), p.invite(ctx, report))
}

// AnnounceFailure tells the maintainers why a run could not start.
func (p Announcer) AnnounceFailure(ctx context.Context, failure error) error {
	return p.toMaintainers(ctx, fmt.Sprint("failure/", p.Now().UnixMilli()), p.Words.Failure(failure), time.Time{})
}

// proposed reports whether a run opened a merge request.
func proposed(run job.RunReport) bool {
	return len(run.Projects) > 0 && slices.ContainsFunc(run.Projects[0].Results, func(result job.Result) bool {
		return result.Verdict.Publishes()
	})
}

func fixButton(bug job.BugReport) richtext.Button {
	return richtext.Button{Label: "Fix " + bug.Name() + " from its words", Action: job.FixIt, Report: bug.ID}
}

// advance moves a bug report on by what its run did. One that stays as it is gets another run.
func advance(bug *job.BugReport, run job.RunReport) {
	if bug.Phase != run.BugReport.Phase || len(run.Projects) == 0 {
		return
	}
	project := run.Projects[0]
	outcome, cause := job.Failed, marker.Key("")
	if len(project.Results) > 0 {
		last := project.Results[len(project.Results)-1]
		outcome, cause = last.Verdict.Outcome, last.Task.Cause()
	}
	switch {
	case project.Matched != "":
		// From here on the error is retried like any other.
		bug.Phase, bug.Match, bug.Cause = job.ReportMatched, project.Matched, cause
	case bug.Phase == job.ReportReceived:
		if outcome != job.Failed {
			bug.Phase = job.ReportFiled
		}
	case outcome == job.Failed || outcome == job.Skipped && project.Results[0].MergeRequestURL == "":
		// Money is spent on words only at a click, so the next try needs another.
		bug.Phase = job.ReportFiled
	default:
		bug.Phase = job.ReportTried
	}
}

func (p Announcer) toMaintainers(ctx context.Context, id string, message richtext.Message, due time.Time) (err error) {
	if now := p.Now(); due.Before(now) {
		due = now
	}
	for _, to := range p.To {
		entry := outbox.Entry{ID: id, To: to, Message: message, Due: due}
		if p.Store == nil || p.Store.AddToOutbox(ctx, entry) != nil {
			// A full disk is just what the maintainers must hear of.
			err = errors.Join(err, p.SendNow(context.WithoutCancel(ctx), entry))
		}
	}
	return err
}

// invite asks clients to try their fixes, once for each fix.
func (p Announcer) invite(ctx context.Context, run job.RunReport) error {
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
func (p Announcer) inviteTo(ctx context.Context, bug job.BugReport, fix job.StagedFix, address string) error {
	message := richtext.Say("A fix for " + bug.Name() + " is ready to try.")
	message.Add(richtext.Span{Text: "You reported: "}, p.Words.Quote(bug.Text, quoteWidth))
	message.Add(richtext.Span{Text: "Please try it at "}, richtext.Span{Text: address, URL: address},
		richtext.Span{Text: " and answer below. It can take a few minutes to arrive there."})
	message.Buttons = []richtext.Button{
		{Label: "It works", Action: job.ItWorks, Report: bug.ID}, {
			Label: "Still broken", Action: job.StillBroken, Report: bug.ID,
		},
	}
	entry := outbox.Entry{
		ID: "try/" + bug.ID + "/" + fix.Commit, To: outbox.ToBot, Channel: bug.Channel, Message: message, Due: p.Now(),
	}
	if err := p.Store.AddToOutbox(ctx, entry); err != nil {
		return err
	}
	_, err := p.Store.ChangeBugReport(ctx, bug.ID, func(bug *job.BugReport) {
		bug.Trial = job.Trial{MergeRequest: fix.MergeRequest, URL: fix.URL, Commit: fix.Commit}
	})
	return err
}

func (p Announcer) answer(ctx context.Context, bug job.BugReport) error {
	found := " works on staging"
	if bug.Trial.Answer == job.StillBroken {
		found = " is still broken on staging"
	}
	var message richtext.Message
	message.Add(richtext.Span{Text: bug.Project + ": "}, richtext.Span{
		Text: "the fix for " + bug.Name(), URL: bug.Trial.URL,
	},
		richtext.Span{Text: found, Style: richtext.Strong}, richtext.Span{Text: ", says the client."})
	if bug.Trial.Answer == job.StillBroken && bug.Phase == job.ReportMatched {
		// The match may have been wrong.
		message.Buttons = []richtext.Button{fixButton(bug)}
	}
	return p.toMaintainers(ctx, string(answerKey(bug)), message, time.Time{})
}
