package frontend

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/state"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/richtext"
)

const (
	// ReportLimit is how many bytes of a report are kept: its start and its end.
	ReportLimit = 6000
	// reportTries is how many runs may fail on one report. The pause between them
	// grows from firstReportPause by a factor of four.
	reportTries      = 4
	firstReportPause = 15 * time.Minute
	tooOld           = "That report is too old: autofixd no longer has it."
)

// Report takes a client's words, and leaves the work on them to a run.
func (d *Requests) Report(ctx context.Context, project, person, channel, text string) (richtext.Message, error) {
	if strings.TrimSpace(text) == "" {
		return richtext.Say("Please say what you did, what you expected, and what happened instead."), nil
	}
	projects, err := d.projects(project)
	if err != nil {
		return richtext.Message{}, err
	}
	if len(projects) > 1 {
		return richtext.Say("Please name the project too."), nil
	}
	d.intake.Lock()
	defer d.intake.Unlock()
	recent, err := d.recentReports(ctx, person)
	if err != nil {
		return richtext.Message{}, err
	}
	if recent >= d.ReportsPerDay {
		return richtext.Say(fmt.Sprintf("You have made %s in the last 24 hours, which is the limit, "+
			"so this one was not taken. Please try again later.", phrase.Count(recent, "report"))), nil
	}
	report := d.newReport(projects[0].Name, text)
	report.Person, report.Channel = person, channel
	thanks := "Thank you. The team will get your report, as " + report.Name() + "."
	if projects[0].Staging.Branch != "" {
		thanks += " If a fix becomes ready to try, it will be posted in this channel."
	}
	return richtext.Say(thanks), d.Night.Runner.Store.AddBugReport(ctx, report)
}

func (d *Requests) newReport(project, text string) job.BugReport {
	return job.NewBugReport(project, d.Night.Runner.Scrubber.Middle(strings.TrimSpace(text), ReportLimit),
		d.Night.Runner.Now())
}

func (d *Requests) recentReports(ctx context.Context, person string) (recent int, err error) {
	reports, err := d.Night.Runner.Store.BugReports(ctx)
	for _, report := range reports {
		if report.Person == person && d.Night.Runner.Now().Sub(report.Made) < 24*time.Hour {
			recent++
		}
	}
	return recent, err
}

// FixReport is a maintainer's leave to start a fix from a report's words.
func (d *Requests) FixReport(ctx context.Context, id string) (richtext.Message, error) {
	approved := false
	report, err := d.Night.Runner.Store.ChangeBugReport(ctx, id, func(report *job.BugReport) {
		approved = waitsForClick(*report) || report.Phase == job.ReportMatched
		if approved {
			report.Phase, report.Tries, report.Next = job.ReportApproved, 0, time.Time{}
		}
	})
	switch {
	case errors.Is(err, state.ErrNoReport):
		return richtext.Say(tooOld), nil
	case !approved:
		return richtext.Say("A fix for " + report.Name() + " has been asked for already."), err
	}
	return richtext.Say("A fix for " + report.Name() +
		" starts as soon as no other run is going. Its result will be posted here."), err
}

// runReports starts a run for each report that waits for one. Post.Announce
// moves the report on when the run has done its part.
func (d *Requests) runReports(ctx context.Context) error {
	reports, err := d.Night.Runner.Store.BugReports(ctx)
	for _, listed := range reports {
		if !d.waitsForRun(listed) || ctx.Err() != nil {
			continue
		}
		if err := d.runReport(ctx, listed); err != nil {
			return err
		}
	}
	return err
}

func (d *Requests) runReport(ctx context.Context, report job.BugReport) error {
	var uncounted error
	// The try counts from its start, so that one which kills the daemon counts too.
	count := func(int64) {
		_, uncounted = d.Night.Runner.Store.ChangeBugReport(ctx, report.ID, func(now *job.BugReport) {
			if now.Phase == report.Phase {
				now.Tries, now.Next = report.Tries+1, d.Night.Runner.Now().Add(firstReportPause<<(2*report.Tries))
			}
		})
	}
	run, err := d.Night.Run(ctx, night.Request{
		StartedBy: "report", Project: report.Project, BugReport: &report, Wait: true, Started: count,
	})
	if ctx.Err() != nil {
		// A restart is not the report's fault. If it cut short the fix of a match,
		// the report starts again, since the night's triage might never choose that error.
		_, uncounted = d.Night.Runner.Store.ChangeBugReport(ctx, report.ID, func(now *job.BugReport) {
			if now.Phase == report.Phase || now.Phase == job.ReportMatched && len(run.Failures()) > 0 {
				now.Phase, now.Tries, now.Next = report.Phase, report.Tries, report.Next
			}
		})
	}
	return errors.Join(err, uncounted)
}

func (d *Requests) waitsForRun(report job.BugReport) bool {
	_, unknown := d.projects(report.Project)
	return needsRun(report) && unknown == nil && report.Tries < reportTries && !report.Next.After(d.Night.Runner.Now())
}

// waitsForClick includes a report whose tries are used up, which nothing else would take up again.
func waitsForClick(report job.BugReport) bool {
	return report.Phase == job.ReportFiled || needsRun(report) && report.Tries >= reportTries
}

func needsRun(report job.BugReport) bool {
	return report.Phase == job.ReportReceived || report.Phase == job.ReportApproved
}
