package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// deployedWithin is how long after a merge people are reminded of what to do before its deploy.
const deployedWithin = 14 * 24 * time.Hour

// Records are what standings are read from. They need no forge.
type Records interface {
	Cases(ctx context.Context, project string) ([]*job.Case, error)
	Resolutions(ctx context.Context, project string) (map[string]job.Resolution, error)
	Waiting(ctx context.Context, project string) ([]job.Waiting, error)
	LastVisit(ctx context.Context, project string) (job.Visit, error)
}

// StandingsOf returns the state of all work on the errors of those projects.
func StandingsOf(ctx context.Context, records Records, projects []string, now time.Time) (all job.Standings, _ error) {
	for _, project := range projects {
		known, err := readKnown(ctx, records, project)
		if err != nil {
			return nil, err
		}
		known.now = now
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
	now         time.Time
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
			standing := k.standingOf(c, job.StateUnfinished)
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
		// A person has since had it taken up all the same.
		if own := all.Of(hand.Key); own != nil && own.Run != 0 && own.State != job.StateCameBack {
			continue
		}
		all = append(all, job.Standing{
			Name: hand.Name, Title: hand.Title, Keys: []marker.Key{hand.Key}, State: job.StateInHand, Why: hand.Why,
			MergeRequestURL: hand.URL,
		})
	}
	return all
}

func (k known) standingOf(c *job.Case, state job.State) job.Standing {
	standing := job.Standing{
		Name: c.Task.Name, Title: c.Title(), State: state,
		Since: cmp.Or(c.Proposed, c.Opened), MergeRequestURL: c.MergeRequestURL, IssueURL: c.IssueURL, Run: c.ToldIn,
	}
	if earlier := c.Task.Earlier; earlier != nil {
		standing.Returned = !k.resolutions[earlier.MergeRequestURL].Dismissed
	}
	for _, covered := range c.Errors() {
		standing.Keys = append(standing.Keys, covered.Key)
	}
	return standing
}

func (k known) ofPublished(c *job.Case) job.Standing {
	standing, end := k.standingOf(c, job.StateClosed), k.resolutions[c.MergeRequestURL]
	open := slices.IndexFunc(k.waiting, func(open job.Waiting) bool { return open.URL == c.MergeRequestURL })
	standing.Returned = standing.Returned && (open >= 0 || c.MergeRequestURL == "")
	switch {
	case open >= 0:
		standing = waitingOn(k.waiting[open], standing)
		standing.BeforeDeploy = c.Words.ToDo()
		// A revision may have changed the first verdict, but cannot give a project a test command.
		untested := c.Verdict.Outcome == job.Ready && !c.Verdict.Proven
		standing.Proven = standing.Proven && !untested || k.waiting[open].Keys == nil && c.Verdict.Proven
	case end.Has(job.CameBack):
		standing.State, standing.Returned = job.StateCameBack, !end.Dismissed
	case end.StaysGone():
		standing.State = job.StateGone
	case !end.Merged.IsZero():
		standing.State, standing.Since = job.StateMerged, end.Merged
		if !end.Has(job.Gone) && k.now.Sub(end.Merged) < deployedWithin {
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
	standing.Proven = marker.Ready.In(open.Keys...) != ""
	return standing
}
