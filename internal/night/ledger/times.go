package ledger

import (
	"context"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/state"
)

const shortestWindow = 24 * time.Hour

// WindowOf is the time since a project's errors were last all dealt with, and at least a day.
func WindowOf(ctx context.Context, reader Reader, project string, now time.Time) (job.Window, error) {
	covered, err := reader.Checkpoint(ctx, state.WindowCheckpoint(project))
	span := shortestWindow
	if !covered.IsZero() {
		span = min(max(now.Sub(covered), shortestWindow), job.LongestWindow)
	}
	return job.Window{Start: now.Add(-span), End: now}, err
}

// Window is WindowOf for this project, now.
func (l *Ledger) Window(ctx context.Context) (job.Window, error) {
	return WindowOf(ctx, l.reader, l.settings.Project, l.settings.Now())
}

// CoveredUntil records that the next window need not start before a time.
func (l *Ledger) CoveredUntil(ctx context.Context, until time.Time) error {
	return l.writer.SetCheckpoint(ctx, state.WindowCheckpoint(l.settings.Project), until)
}

// Served records that a model is asked about the project's errors, which sends it to the back of the line.
func (l *Ledger) Served(ctx context.Context) error {
	return l.writer.SetCheckpoint(ctx, state.ServedCheckpoint(l.settings.Project), l.settings.Now())
}

// Chore names something that is done only once.
type Chore state.Checkpoint

// Linking is the chore of linking a merge request from its errors.
func (l *Ledger) Linking(mergeRequestURL string) Chore {
	return Chore("note/" + l.settings.Project + "/" + mergeRequestURL)
}

// Retesting is the chore of running a branch's test on one version of the base.
func Retesting(tip, version string) Chore { return Chore("still-needed/" + tip + "/" + version) }

// IsDone reports whether a chore has been done.
func (l *Ledger) IsDone(ctx context.Context, chore Chore) (bool, error) {
	done, err := l.reader.Checkpoint(ctx, state.Checkpoint(chore))
	return !done.IsZero(), err
}

// Done records that chores have been done.
func (l *Ledger) Done(ctx context.Context, chores ...Chore) error {
	for _, chore := range chores {
		if err := l.writer.SetCheckpoint(ctx, state.Checkpoint(chore), l.settings.Now()); err != nil {
			return err
		}
	}
	return nil
}
