// Package stats counts what the fixes have come to, and what they cost. It reads
// cases and fates, which no dry run writes and no pruning deletes.
package stats

import (
	"context"
	"maps"
	"slices"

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
	Name          string   `json:"name"`
	Attempts      int      `json:"attempts"`
	Outcomes      Outcomes `json:"outcomes"`
	Merged        int      `json:"merged"`
	Declined      int      `json:"declined"`
	ConfirmedGone int      `json:"confirmed_gone"`
	CameBack      int      `json:"came_back"`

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

func counts() []string {
	return []string{
		"Every attempt in this data folder counts, under the model that fixes. Dry runs do not.",
		"Merged, declined, gone and came back are as of the last run. A fix that came back is not also gone.",
		"The time is the median from an error's first event to its first merge request.",
		"Cached is the share of input tokens. The cost is that of all attempts and revisions, merged or not, without triage that chose nothing.",
	}
}

type attempt struct {
	*job.Case
	fate job.Fate
}

// Read counts the attempts of those projects.
func Read(ctx context.Context, store *state.Store, projects []string) (Stats, error) {
	var all []attempt
	for _, project := range projects {
		cases, err := store.Cases(ctx, project)
		if err != nil {
			return Stats{}, err
		}
		fates, err := store.Fates(ctx, project)
		if err != nil {
			return Stats{}, err
		}
		revisions, err := store.Revisions(ctx, project)
		if err != nil {
			return Stats{}, err
		}
		for _, c := range slices.Concat(cases, revisions) {
			all = append(all, attempt{c, fates[c.MergeRequestURL]})
			// A second case that adopted this merge request must not count it again.
			delete(fates, c.MergeRequestURL)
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
		figures.addFate(one.fate)
		if first := one.Task.Error.FirstSeen; !first.IsZero() && !one.Proposed.IsZero() && one.Task.Earlier == nil {
			waits = append(waits, max(one.Proposed.Sub(first).Seconds(), 0))
		}
	}
	figures.CostUSD, figures.USDPerMergedFix = cost.USD(), ratio(cost.USD(), figures.Merged)
	figures.CachedShare, figures.MedianSecondsToMergeRequest = ratio(float64(cached), input), median(waits)
	return figures
}

func (o *Outcomes) add(c *job.Case) {
	switch outcome := c.Verdict.Outcome; {
	case c.Stage != job.StagePublished && c.Stage != job.StageAbandoned:
		o.Unfinished++
	case outcome == job.Skipped:
		o.Skipped++
	case c.Stage == job.StageAbandoned:
		o.Failed++
	case outcome == job.Ready:
		o.Ready++
	case outcome == job.Draft:
		o.Draft++
	default:
		o.IssueOnly++
	}
}

func (f *Figures) addFate(fate job.Fate) {
	if !fate.Merged.IsZero() {
		f.Merged++
	}
	switch {
	case fate.Declined:
		f.Declined++
	case fate.Has(job.CameBack):
		f.CameBack++
	case fate.Has(job.Gone):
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
