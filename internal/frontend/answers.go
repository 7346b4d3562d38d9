package frontend

import (
	"context"
	"errors"
	"fmt"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
	"autofixd/internal/text/richtext"
)

// answerLimit keeps a client who clicks to and fro from filling a merge request with notes.
const answerLimit = 6

// Answer records what a client found on staging. It never merges.
func (d *Requests) Answer(ctx context.Context, id, person string, answer job.Action) (richtext.Message, error) {
	reply, changed := "Thank you. The team has your answer.", false
	report, err := d.Night.Runner.Store.ChangeBugReport(ctx, id, func(report *job.BugReport) {
		switch trial := &report.Trial; {
		case report.Person != person || trial.Commit == "":
			reply = "Only the person who made the report can answer this."
		case trial.Answer == answer:
		case trial.Answers == answerLimit:
			reply = "This answer has been changed too often. Please tell the team yourself."
		default:
			trial.Answer, changed = answer, true
			trial.Answers++
		}
	})
	if errors.Is(err, state.ErrNoReport) {
		return richtext.Say(tooOld), nil
	}
	if err == nil && changed {
		err = d.Post.answer(ctx, report)
	}
	return richtext.Say(reply), err
}

func answerKey(report job.BugReport) marker.Key {
	return marker.Answer(report.ID, report.Trial.MergeRequest, report.Trial.Answers)
}

// noteAnswers puts on the forge each answer that is not there yet.
func (d *Requests) noteAnswers(ctx context.Context) error {
	reports, err := d.Night.Runner.Store.BugReports(ctx)
	for _, report := range reports {
		if report.Trial.Noted < report.Trial.Answers {
			err = errors.Join(err, d.note(ctx, report))
		}
	}
	return err
}

func (d *Requests) note(ctx context.Context, report job.BugReport) error {
	note := forge.LabelledComment{
		MergeRequest: report.Trial.MergeRequest, Token: answerKey(report), Label: summarize.WorksLabel,
		Replaces: summarize.BrokenLabel,
		Body:     summarize.Writer{Scrubber: d.Night.Runner.Scrubber}.Answer(report),
	}
	if report.Trial.Answer == job.StillBroken {
		note.Label, note.Replaces = note.Replaces, note.Label
	}
	where, err := d.OpenForge(report.Project)
	if err == nil {
		err = where.CommentWithLabel(ctx, note)
	}
	if err != nil {
		err = fmt.Errorf("the answer to %s is not on its merge request: %w", report.Name(), err)
		// An outage ends and a token can be renewed, but a deleted merge request stays so.
		if kind := job.KindOf(err); ctx.Err() != nil || kind == job.Transient || kind == job.Refused {
			return err
		}
		progress.Recordf(ctx, progress.Warning, "%v", err)
	}
	_, err = d.Night.Runner.Store.ChangeBugReport(ctx, report.ID, func(now *job.BugReport) {
		if now.Trial.Commit == report.Trial.Commit {
			now.Trial.Noted = report.Trial.Answers
		}
	})
	return err
}
