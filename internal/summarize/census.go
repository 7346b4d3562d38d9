package summarize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
)

const (
	spikesNamed = 3
	// usualWindow is the longest span that still reads as "since yesterday".
	usualWindow = 26 * time.Hour
)

// census counts a project's errors, as "12 errors (3 fatal, 9 error), spike on /api/orders".
func census(project job.ProjectReport, location *time.Location) string {
	text := counts(project, location)
	if places := spikes(project.Errors); places != "" {
		text += ", spike on " + places
	}
	return text
}

func counts(project job.ProjectReport, location *time.Location) string {
	text := "no errors"
	if len(project.Errors) > 0 {
		text = phrase.Count(len(project.Errors), "error")
	}
	if slices.ContainsFunc(project.Errors, func(e job.TrackedError) bool { return e.Level != job.LevelError }) {
		text += " (" + byLevel(project.Errors) + ")"
	}
	if project.Truncated {
		text = "more than " + text
	}
	if project.Window.End.Sub(project.Window.Start) > usualWindow {
		text += " since " + project.Window.Start.In(location).Format("2 Jan")
	}
	return text
}

func byLevel(errors []job.TrackedError) string {
	tally := map[job.Level]int{}
	for _, listed := range errors {
		tally[cmp.Or(listed.Level, "unknown")]++
	}
	var parts []string
	for _, level := range slices.SortedFunc(maps.Keys(tally), func(a, b job.Level) int {
		return cmp.Or(b.Severity()-a.Severity(), cmp.Compare(a, b))
	}) {
		parts = append(parts, fmt.Sprintf("%d %s", tally[level], clip.Line(string(level), 20)))
	}
	return strings.Join(parts, ", ")
}

// spikes names where the rising errors happen, the busiest first.
func spikes(errors []job.TrackedError) string {
	events := map[string]int{}
	for _, listed := range errors {
		if listed.Rising {
			events[clip.Line(cmp.Or(listed.Culprit, listed.ShortID), 60)] += listed.Events
		}
	}
	places := slices.SortedFunc(maps.Keys(events), func(a, b string) int {
		return cmp.Or(cmp.Compare(events[b], events[a]), cmp.Compare(a, b))
	})
	return clip.List(places, spikesNamed)
}
