package stats

import (
	"fmt"
	"strconv"
	"time"

	"autofixd/internal/job"
)

// Table is the figures in words, for the terminal and the page alike.
type Table struct {
	Title string `json:"title"`
	// Columns name the groups, and each row has a label and then a cell for each.
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// Tables has one by project and one by model, or none before the first attempt.
func (s Stats) Tables() []Table {
	if s.Total.Attempts == 0 {
		return []Table{}
	}
	projects := s.Projects
	if len(projects) > 1 {
		projects = append([]Figures{s.Total}, projects...)
	}
	return []Table{tabulate("By project", projects), tabulate("By model", s.Models)}
}

func tabulate(title string, groups []Figures) Table {
	table := Table{Title: title}
	for _, group := range groups {
		table.Columns = append(table.Columns, group.Name)
		for i, line := range group.lines() {
			if i == len(table.Rows) {
				table.Rows = append(table.Rows, []string{line.label})
			}
			table.Rows[i] = append(table.Rows[i], line.value)
		}
	}
	return table
}

type line struct{ label, value string }

func (f Figures) lines() []line {
	count, ended := strconv.Itoa, f.ReadyEnded
	share := func(part int) string {
		if ended.all() == 0 {
			return "-"
		}
		return fmt.Sprintf("%d (%.0f%%)", part, 100*float64(part)/float64(ended.all()))
	}
	return []line{
		{"Attempts", count(f.Attempts)},
		{"  ready", count(f.Outcomes.Ready)},
		{"  draft", count(f.Outcomes.Draft)},
		{"  issue only", count(f.Outcomes.IssueOnly)},
		{"  skipped", count(f.Outcomes.Skipped)},
		{"  failed", count(f.Outcomes.Failed)},
		{"  unfinished", count(f.Outcomes.Unfinished)},
		{"Declined", count(f.Declined)},
		{"Merged", count(f.Merged)},
		{"  confirmed gone", count(f.ConfirmedGone)},
		{"  came back", count(f.CameBack)},
		{"Ready and ended", count(ended.all())},
		{"  merged unchanged", share(ended.MergedUnchanged)},
		{"  merged after changes", share(ended.MergedAfterChanges)},
		{"  declined", share(ended.Declined)},
		{"Time to merge request", orDash(f.MedianSecondsToMergeRequest, span)},
		{"Cached", orDash(f.CachedShare, func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) })},
		{"Cost", dollars(f.CostUSD)},
		{"Cost per merged fix", orDash(f.USDPerMergedFix, dollars)},
	}
}

func orDash(value *float64, format func(float64) string) string {
	if value == nil {
		return "-"
	}
	return format(*value)
}

func dollars(usd float64) string { return job.Dollars(usd).String() }

func span(seconds float64) string {
	switch length := time.Duration(seconds) * time.Second; {
	case length < time.Hour:
		return fmt.Sprintf("%.0f min", length.Minutes())
	case length < 48*time.Hour:
		return fmt.Sprintf("%.1f h", length.Hours())
	default:
		return fmt.Sprintf("%.1f days", length.Hours()/24)
	}
}
