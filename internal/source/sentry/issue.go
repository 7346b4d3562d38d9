package sentry

import (
	"cmp"
	"regexp"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

const (
	day = 24 * time.Hour
	// statsPeriod asks for a count for each of the last fourteen days.
	statsPeriod = "14d"
	// An error is rising at risingFactor times its usual daily count. Below
	// risingEvents such a jump is chance.
	risingFactor = 3
	risingEvents = 10
)

// Ids and links end up in branch names, markers and Markdown, so they are
// checked even though they come from the server.
var (
	idPattern        = regexp.MustCompile(`^[0-9]{1,20}$`)
	shortIDPattern   = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,99}-[A-Za-z0-9]{1,13}$`)
	permalinkPattern = regexp.MustCompile(`^https?://[A-Za-z0-9._~:/?&=%-]{1,500}$`)
	levelPattern     = regexp.MustCompile(`^[a-z]{1,20}$`)
)

// issue is Sentry's JSON for what autofixd calls an error.
type issue struct {
	ID, ShortID, Title, Culprit, Permalink text
	Level, Substatus, IssueCategory        text
	Project                                struct{ ID, Slug text }
	AssignedTo                             *struct{ Type, Name text }
	// In a list, the embedded counts cover the window, Filtered the part of it
	// that matches the query, and Lifetime all time.
	counts
	Filtered, Lifetime *counts
	// Stats has pairs of a Unix time and a count.
	Stats map[string][][2]number
}

type counts struct {
	Count, UserCount    number
	FirstSeen, LastSeen moment
}

// isError is false for slow queries, missed check-ins and the like. Old
// servers have errors only, and no category.
func (i issue) isError() bool { return i.IssueCategory == "" || i.IssueCategory == "error" }

// asError converts an issue, unless it has no usable id.
func (i issue) asError(project *project) (job.TrackedError, bool) {
	id := matching(idPattern, i.ID)
	return job.TrackedError{
		Key: project.key(id),
		ID:  id,
		// A made-up short id might name another issue; the numeric one cannot.
		ShortID:   cmp.Or(matching(shortIDPattern, i.ShortID), id),
		Title:     clip.Line(string(i.Title), maxTitle),
		Culprit:   clip.Line(string(i.Culprit), maxTitle),
		Level:     cmp.Or(job.Level(matching(levelPattern, i.Level)), job.LevelError),
		Permalink: cmp.Or(matching(permalinkPattern, i.Permalink), project.page(id)),
		Events:    int(i.Count),
		Users:     int(i.UserCount),
		FirstSeen: i.FirstSeen.Time,
		LastSeen:  i.LastSeen.Time,
		Rising:    i.Substatus == "escalating" || i.Substatus == "regressed",
		Assignee:  i.assignee(),
	}, id != ""
}

// assignee is empty for a team, which a rule can set with nobody at work on the error.
func (i issue) assignee() string {
	if i.AssignedTo == nil || i.AssignedTo.Type != "user" {
		return ""
	}
	return cmp.Or(name(i.AssignedTo.Name), "a person")
}

// inWindow converts an issue of a list.
func (i issue) inWindow(project *project, window job.Window) (job.TrackedError, bool) {
	found, valid := i.asError(project)
	if i.Filtered != nil {
		found.Events, found.Users = int(i.Filtered.Count), int(i.Filtered.UserCount)
	}
	if i.Lifetime != nil && !i.Lifetime.FirstSeen.IsZero() {
		found.FirstSeen = i.Lifetime.FirstSeen.Time
	}
	found.New = !found.FirstSeen.Before(window.Start)
	found.Rising = found.Rising || i.jumped(found.FirstSeen, window)
	return found, valid
}

// jumped compares the window with the whole days that the error lived before
// it. Whole days keep a daily rush hour from looking like a jump.
func (i issue) jumped(firstSeen time.Time, window job.Window) bool {
	var days, events float64
	for _, bucket := range i.Stats[statsPeriod] {
		if start := time.Unix(int64(bucket[0]), 0); !start.Before(firstSeen) && !start.Add(day).After(window.Start) {
			days++
			events += float64(bucket[1])
		}
	}
	daily := float64(i.Count) / max(window.End.Sub(window.Start).Hours()/day.Hours(), 1)
	return days > 0 && i.Count >= risingEvents && daily >= risingFactor*events/days
}

// matching returns value if it fits pattern, and otherwise nothing.
func matching(pattern *regexp.Regexp, value text) string { return pattern.FindString(string(value)) }
