package job

import (
	"cmp"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/source/crash"
	"autofixd/internal/text/phrase"
)

// TrackedError is a Sentry issue: every occurrence of one failure. All of its text
// may have been written by a stranger.
type TrackedError struct {
	Key       marker.Key `json:"key"`
	ID        string     `json:"id"`
	ShortID   string     `json:"short_id"`
	Title     string     `json:"title"`
	Culprit   string     `json:"culprit"`
	Level     Level      `json:"level"`
	Permalink string     `json:"permalink"`
	// Events and Users count the window when the error was listed, and its
	// whole life when it was asked for by id.
	Events int `json:"events"`
	Users  int `json:"users"`
	// CountsAllTime is set by a tracker that cannot count a window.
	CountsAllTime bool `json:"counts_all_time,omitzero"`
	// FirstSeen is over the error's whole life.
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	// New means first seen inside the window.
	New bool `json:"new"`
	// Rising means that its rate has jumped lately, or that Sentry calls it
	// escalating or regressed.
	Rising bool `json:"rising"`
	// Assignee names the person, not the team, that the error is assigned to.
	Assignee string `json:"-"`
	// Reported is set for a bug that a person described and Sentry has not seen.
	// Such an error has no counts, link or event.
	Reported string `json:"reported,omitzero"`
	// Latest is nil until it is fetched, and when Sentry has no event left.
	Latest *crash.Occurrence `json:"latest,omitzero"`
}

// Impact says how much the error hurts, as "40 events, 1 user, new".
func (e TrackedError) Impact() string {
	impact := phrase.Count(e.Events, "event")
	if e.CountsAllTime {
		impact += " in all"
	}
	// A tracker gives zero wherever it is not told of users.
	if e.Users > 0 {
		impact += ", " + phrase.Count(e.Users, "user")
	}
	if e.New {
		impact += ", new"
	}
	if e.Rising {
		impact += ", rising"
	}
	return impact
}

// WorstFirst orders errors by severity, then users affected, then events.
func WorstFirst(a, b TrackedError) int {
	return cmp.Or(b.Level.Severity()-a.Level.Severity(), cmp.Compare(b.Users, a.Users), cmp.Compare(b.Events, a.Events))
}

// Level is Sentry's word for how bad an error is.
type Level string

// The levels that rank. Sentry has others, which all rank lowest.
const (
	LevelFatal   Level = "fatal"
	LevelError   Level = "error"
	LevelWarning Level = "warning"
	LevelInfo    Level = "info"
)

// Severity orders levels: higher is worse.
func (l Level) Severity() int {
	switch l {
	case LevelFatal:
		return 4
	case LevelError:
		return 3
	case LevelWarning:
		return 2
	case LevelInfo:
		return 1
	}
	return 0
}

// Text is the error's headline and trace as plain text.
func (e TrackedError) Text() string {
	if e.Reported != "" {
		return e.Reported
	}
	text := "Sentry no longer has an event for this error."
	if e.Latest != nil {
		text = e.Latest.Trace()
	}
	if !strings.Contains(text, e.Title) {
		text = e.Title + "\n\n" + text
	}
	if e.Culprit != "" {
		text += "\n\nSentry places it in " + e.Culprit
	}
	return text
}
