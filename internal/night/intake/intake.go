// Package intake reads errors from their tracker and makes tasks of them. Nothing
// that a stranger wrote gets past it unredacted.
package intake

import (
	"context"
	"errors"
	"path"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

// trackerLag is how much older than its last event a tracker may show an error to be.
const trackerLag = time.Hour

// Tracker is where the errors come from.
type Tracker interface {
	Errors(ctx context.Context, window job.Window) (source.Listing, error)
	Error(ctx context.Context, ref source.Ref) (job.TrackedError, error)
	Latest(ctx context.Context, id string) (*crash.Occurrence, error)
	Sighted(ctx context.Context, sighting job.Sighting) (*crash.Occurrence, error)
}

// Git is the mirror.
type Git interface {
	Tree(commit string) (*vcs.Tree, error)
}

// Intake works for one project. Git is needed only for tasks.
type Intake struct {
	Tracker  Tracker
	Git      Git
	Mapping  frames.Mapping
	Scrubber *redact.Scrubber

	// mapper is for the commit mapped.
	mapper *frames.Mapper
	mapped string
}

// List returns the errors of a window, whether handled or not.
func (i *Intake) List(ctx context.Context, window job.Window) (source.Listing, error) {
	all, err := i.Tracker.Errors(ctx, window)
	listing := source.Listing{Truncated: all.Truncated}
	for _, listed := range all.Errors {
		// Not every server obeys the window.
		if listed.LastSeen.IsZero() || listed.LastSeen.After(window.Start.Add(-trackerLag)) {
			listing.Errors = append(listing.Errors, i.Scrubber.Error(listed))
		}
	}
	return listing, err
}

// Find returns the error that a person named.
func (i *Intake) Find(ctx context.Context, ref source.Ref) (job.TrackedError, error) {
	found, err := i.Tracker.Error(ctx, ref)
	return i.Scrubber.Error(found), err
}

// ErrOwnReport is Task's error for what autofixd has reported of itself.
var ErrOwnReport = errors.New("this error is autofixd's own report, which it never takes as input")

// Task reads an error's latest event. For one that has come back it reads the event
// that got past the fix, since the latest may be from a release without it.
func (i *Intake) Task(
	ctx context.Context, listed job.TrackedError, cameBack *job.Sighting, base job.Base,
) (_ job.Task, err error) {
	if cameBack != nil {
		listed.Latest, err = i.Tracker.Sighted(ctx, *cameBack)
	} else {
		listed.Latest, err = i.Tracker.Latest(ctx, listed.ID)
	}
	task := job.Task{Name: listed.ShortID, Error: i.Scrubber.Error(listed), Base: base, Parent: base.Commit}
	switch {
	case err != nil || listed.Latest == nil:
		return task, err
	case source.IsOwnReport(listed.Latest):
		return task, ErrOwnReport
	}
	task.Sites, err = i.sites(listed.Latest, base)
	return task, err
}

// Reread makes a task of an error that is known from earlier work. One that the
// tracker has forgotten does without its event.
func (i *Intake) Reread(ctx context.Context, known job.TrackedError, base job.Base) (job.Task, error) {
	plain := job.Task{Name: known.ShortID, Error: i.Scrubber.Error(known), Base: base}
	if known.Reported != "" {
		return plain, nil
	}
	task := plain
	found, err := i.Tracker.Error(ctx, source.Ref{ID: path.Base(string(known.Key))})
	if err == nil {
		task, err = i.Task(ctx, found, nil, base)
	}
	if errors.Is(err, source.ErrNotFound) || errors.Is(err, source.ErrOtherProject) {
		return plain, nil
	}
	task.Name, task.Error.Key = known.ShortID, known.Key
	return task, err
}

func (i *Intake) sites(event *crash.Occurrence, base job.Base) ([]job.Site, error) {
	if i.mapped != base.Commit {
		tree, err := i.Git.Tree(base.Commit)
		if err != nil {
			return nil, err
		}
		i.mapper, i.mapped = frames.NewMapper(tree, i.Mapping), base.Commit
	}
	return i.mapper.Sites(event), nil
}
