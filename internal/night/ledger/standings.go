package ledger

import (
	"cmp"
	"context"
	"slices"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// Records are what standings are read from. They need no forge.
type Records interface {
	Cases(ctx context.Context, project string) ([]*job.Case, error)
	Resolutions(ctx context.Context, project string) (map[string]job.Resolution, error)
	Waiting(ctx context.Context, project string) ([]job.Waiting, error)
	LastVisit(ctx context.Context, project string) (job.Visit, error)
}

// StandingsOf returns the state of all work on the errors of those projects.
func StandingsOf(ctx context.Context, records Records, projects []string) (all job.Standings, _ error) {
	for _, project := range projects {
		known, err := readKnown(ctx, records, project)
		if err != nil {
			return nil, err
		}
		for _, standing := range known.standings() {
			standing.Project, standing.Label = project, standing.State.Label()
			all = append(all, standing)
		}
	}
	return all, nil
}

// known is what the data folder has of one project.
type known struct {
	cases       []*job.Case
	resolutions map[string]job.Resolution
	waiting     []job.Waiting
	visit       job.Visit
}

func readKnown(ctx context.Context, records Records, project string) (k known, err error) {
	if k.cases, err = records.Cases(ctx, project); err != nil {
		return k, err
	}
	if k.resolutions, err = records.Resolutions(ctx, project); err != nil {
		return k, err
	}
	if k.waiting, err = records.Waiting(ctx, project); err != nil {
		return k, err
	}
	k.visit, err = records.LastVisit(ctx, project)
	return k, err
}

func (k known) standings() (all job.Standings) {
	byError, proposed := map[marker.Key][]*job.Case{}, map[string]bool{}
	for _, c := range k.cases {
		byError[c.Task.Error.Key] = append(byError[c.Task.Error.Key], c)
	}
	for _, c := range k.cases {
		tried := byError[c.Task.Error.Key]
		switch {
		case published(c) && !proposed[c.MergeRequestURL]:
			proposed[c.MergeRequestURL] = c.MergeRequestURL != ""
			all = append(all, k.ofPublished(c))
		// A handled error is not tried again, whatever became of a try that a person forced.
		case c == tried[len(tried)-1] && c.Phase != job.PhaseFixing &&
			(c.Task.Earlier != nil || c.Phase.Resumable() || !slices.ContainsFunc(tried, published)):
			standing := standingOf(c, job.StateRetrying)
			if (&Ledger{}).tries(tried).GivenUp {
				standing.State = job.StateGivenUp
			}
			all = append(all, standing)
		}
	}
	for _, open := range k.waiting {
		if !proposed[open.URL] {
			all = append(all, waitingOn(open, job.Standing{Keys: open.Keys, MergeRequestURL: open.URL}))
		}
	}
	for _, hand := range k.visit.InHand {
		all = append(all, job.Standing{
			Name: hand.Name, Title: hand.Title, Keys: []marker.Key{hand.Key}, State: job.StateInHand, Why: hand.Why,
			MergeRequestURL: hand.URL,
		})
	}
	return all
}

func standingOf(c *job.Case, state job.State) job.Standing {
	standing := job.Standing{
		Name: c.Task.Name, Title: c.Title(), State: state, Returned: c.Task.Earlier != nil,
		Since: cmp.Or(c.Proposed, c.Opened), MergeRequestURL: c.MergeRequestURL, IssueURL: c.IssueURL, Run: c.ToldIn,
	}
	for _, covered := range c.Errors() {
		standing.Keys = append(standing.Keys, covered.Key)
	}
	return standing
}

func (k known) ofPublished(c *job.Case) job.Standing {
	standing, end := standingOf(c, job.StateClosed), k.resolutions[c.MergeRequestURL]
	open := slices.IndexFunc(k.waiting, func(open job.Waiting) bool { return open.URL == c.MergeRequestURL })
	switch {
	case open >= 0:
		standing.BeforeDeploy = c.Words.ToDo()
		return waitingOn(k.waiting[open], standing)
	case end.Has(job.CameBack):
		standing.State = job.StateCameBack
	case end.StaysGone():
		standing.State = job.StateGone
	case !end.Merged.IsZero():
		standing.State, standing.Since = job.StateMerged, end.Merged
		if !end.Has(job.Gone) && !end.Has(job.Deleted) {
			standing.BeforeDeploy = c.Words.ToDo()
		}
	case end.Declined || c.Verdict.Has(job.Declined):
		standing.State = job.StateDeclined
	case c.MergeRequestURL == "":
		standing.State = job.StateFiled
	}
	return standing
}

func waitingOn(open job.Waiting, standing job.Standing) job.Standing {
	standing.State, standing.Title = job.StateWaiting, cmp.Or(standing.Title, open.Title)
	standing.Draft, standing.Reviewers, standing.Since = open.Draft, open.Reviewers, open.Since
	return standing
}
