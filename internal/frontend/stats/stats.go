// Package stats counts what the fixes have come to, and what they cost. It reads
// cases and resolutions, which no dry run writes and no pruning deletes.
package stats

import (
	"context"
	"maps"
	"slices"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/state"
)

// Stats is what `stats --json` prints. Scripts depend on these names.
type Stats struct {
	Total Figures `json:"total"`
	// Projects and Models leave out those with no attempt.
	Projects []Figures `json:"projects"`
	Models   []Figures `json:"models"`
	// Counts says what the figures count.
	Counts []string `json:"counts"`
}

// Figures are those of a group of attempts. One that has nothing to go by is nil.
type Figures struct {
	Name          string     `json:"name"`
	Attempts      int        `json:"attempts"`
	Outcomes      Outcomes   `json:"outcomes"`
	Merged        int        `json:"merged"`
	Declined      int        `json:"declined"`
	ConfirmedGone int        `json:"confirmed_gone"`
	CameBack      int        `json:"came_back"`
	ReadyEnded    ReadyEnded `json:"ready_ended"`

	MedianSecondsToMergeRequest *float64 `json:"median_seconds_to_merge_request"`
	CachedShare                 *float64 `json:"cached_share"`
	CostUSD                     float64  `json:"cost_usd"`
	USDPerMergedFix             *float64 `json:"usd_per_merged_fix"`
}

// Outcomes add up to the attempts.
type Outcomes struct {
	Ready     int `json:"ready"`
	Draft     int `json:"draft"`
	IssueOnly int `json:"issue_only"`
	Skipped   int `json:"skipped"`
	Failed    int `json:"failed"`
	// Unfinished attempts are under way, wait for the next run, or were killed.
	Unfinished int `json:"unfinished"`
}

// ReadyEnded counts the merge requests that were opened as Ready, and have since been merged or declined.
type ReadyEnded struct {
	MergedUnchanged    int `json:"merged_unchanged"`
	MergedAfterChanges int `json:"merged_after_changes"`
	Declined           int `json:"declined"`
	// UnchangedShare is the first of all three. Nine in ten is the goal.
	UnchangedShare *float64 `json:"unchanged_share"`
}

func (r *ReadyEnded) add(resolution job.Resolution) {
	switch {
	case resolution.Declined:
		r.Declined++
	case resolution.Merged.IsZero() || resolution.Studied.IsZero():
	case resolution.Changed:
		r.MergedAfterChanges++
	default:
		r.MergedUnchanged++
	}
	r.UnchangedShare = ratio(float64(r.MergedUnchanged), r.all())
}

func (r *ReadyEnded) all() int { return r.MergedUnchanged + r.MergedAfterChanges + r.Declined }

func counts() []string {
	return []string{
		"Each attempt in this data folder counts under its project and the model that fixes. Dry runs do not count.",
		"Merged, declined, gone and came back are as of the last run. An error that was seen again is no longer gone.",
		"Ready and ended are those opened as Ready, then merged or declined. A revision or a person's commit is a change.",
		"The time is the median from an error's first event to its first merge request.",
		"Cached is the share of input tokens that came from the cache.",
		"The cost is that of all attempts and revisions, merged or not, without triage that chose nothing.",
	}
}

type attempt struct {
	*job.Case
	resolution job.Resolution
	// firstProposal means that it opened its error's first merge request.
	firstProposal bool
}

// Read counts the attempts of those projects.
func Read(ctx context.Context, store *state.Store, projects []string) (Stats, error) {
	var all []attempt
	for _, project := range projects {
		cases, err := store.Cases(ctx, project)
		if err != nil {
			return Stats{}, err
		}
		resolutions, err := store.Resolutions(ctx, project)
		if err != nil {
			return Stats{}, err
		}
		revisions, err := store.Revisions(ctx, project)
		if err != nil {
			return Stats{}, err
		}
		proposed := map[marker.Key]bool{}
		for _, c := range slices.Concat(cases, revisions) {
			all = append(all, attempt{
				c, resolutions[c.MergeRequestURL],
				!c.Proposed.IsZero() && !proposed[c.Task.Error.Key] && c.Task.Earlier == nil,
			})
			for _, covered := range c.Errors() {
				proposed[covered.Key] = proposed[covered.Key] || !c.Proposed.IsZero()
			}
			// A second case that adopted this merge request must not count it again.
			delete(resolutions, c.MergeRequestURL)
		}
	}
	return Stats{
		Total:    sum("all", all),
		Projects: grouped(all, func(a attempt) string { return a.Project }),
		Models:   grouped(all, func(a attempt) string { return a.Model }),
		Counts:   counts(),
	}, nil
}

func grouped(all []attempt, name func(attempt) string) []Figures {
	groups := map[string][]attempt{}
	for _, one := range all {
		groups[name(one)] = append(groups[name(one)], one)
	}
	figures := []Figures{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		figures = append(figures, sum(name, groups[name]))
	}
	return figures
}

func sum(name string, attempts []attempt) Figures {
	figures := Figures{Name: name}
	var cost job.Money
	var input, cached int
	var waits []float64
	for _, one := range attempts {
		cost, input, cached = cost+one.Cost, input+one.InputTokens, cached+one.CachedTokens
		if one.Task.Revision != nil {
			continue
		}
		figures.Attempts++
		figures.Outcomes.add(one.Case)
		figures.addResolution(one.resolution)
		if one.Verdict.Outcome == job.Ready {
			figures.ReadyEnded.add(one.resolution)
		}
		if first := one.Task.Error.FirstSeen; one.firstProposal && !first.IsZero() {
			waits = append(waits, max(one.Proposed.Sub(first), 0).Round(time.Second).Seconds())
		}
	}
	figures.CostUSD, figures.USDPerMergedFix = cost.USD(), ratio(cost.USD(), figures.Merged)
	figures.CachedShare, figures.MedianSecondsToMergeRequest = ratio(float64(cached), input), median(waits)
	return figures
}

func (o *Outcomes) add(c *job.Case) {
	switch outcome := c.Verdict.Outcome; {
	case c.Phase != job.PhasePublished && c.Phase != job.PhaseAbandoned:
		o.Unfinished++
	case outcome == job.Skipped:
		o.Skipped++
	case c.Phase == job.PhaseAbandoned:
		o.Failed++
	case outcome == job.Ready:
		o.Ready++
	case outcome == job.Draft:
		o.Draft++
	default:
		o.IssueOnly++
	}
}

func (f *Figures) addResolution(resolution job.Resolution) {
	if !resolution.Merged.IsZero() {
		f.Merged++
	}
	switch {
	case resolution.Declined:
		f.Declined++
	case resolution.Has(job.CameBack):
		f.CameBack++
	case resolution.StaysGone():
		f.ConfirmedGone++
	}
}

func ratio(amount float64, per int) *float64 {
	if per == 0 {
		return nil
	}
	return new(amount / float64(per))
}

func median(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return new((values[len(values)/2] + values[(len(values)-1)/2]) / 2)
}
