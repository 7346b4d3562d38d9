package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

// Error returns a deep copy of failure with its personal data and credentials
// masked, and its user gone. Source code and the names of files stay as they are.
func Error(failure job.TrackedError) job.TrackedError {
	var who user
	if failure.Latest != nil {
		who = newUser(failure.Latest.User)
		failure.Latest = who.occurrence(*failure.Latest)
	}
	failure.Title, failure.Culprit = who.text(failure.Title), who.text(failure.Culprit)
	return failure
}

// Error is the function Error, and also hides the daemon's own secrets in every
// field: a team may use one token in autofixd and in the program that it watches.
func (s *Scrubber) Error(failure job.TrackedError) job.TrackedError {
	hidden := hideAll(s, failure)
	hidden.Assignee = s.Hide(failure.Assignee)
	return Error(hidden)
}

// hideAll hides the daemon's own secrets in every text that a value holds.
func hideAll[T job.TrackedError | crash.Surroundings](s *Scrubber, value T) T {
	var hidden T
	text, err := s.JSON(value, "")
	if err == nil && strings.Contains(text, placeholder) && json.Unmarshal([]byte(text), &hidden) == nil {
		return hidden
	}
	return value
}

func (u user) occurrence(o crash.Occurrence) *crash.Occurrence {
	o.User = nil
	o.Title, o.Message = u.text(o.Title), u.text(o.Message)
	o.Release = u.pair(crash.Pair{Name: "release", Value: o.Release}).Value
	o.Tags, o.Extra, o.Contexts = mapped(o.Tags, u.pair), mapped(o.Extra, u.pair), mapped(o.Contexts, u.pair)
	o.Exceptions = mapped(o.Exceptions, func(e crash.Exception) crash.Exception {
		e.Type, e.Value, e.Frames = u.text(e.Type), u.text(e.Value), mapped(e.Frames, u.frame)
		return e
	})
	o.Breadcrumbs = mapped(o.Breadcrumbs, u.crumb)
	if thread := o.Thread; thread != nil {
		o.Thread = &crash.Thread{Name: u.text(thread.Name), Frames: mapped(thread.Frames, u.frame)}
	}
	if r := o.Request; r != nil {
		o.Request = &crash.Request{
			Method: r.Method, URL: u.text(r.URL), Query: u.text(r.Query), Headers: mapped(r.Headers, u.pair),
			Body: u.text(r.Body),
		}
	}
	return &o
}

func (u user) crumb(b crash.Breadcrumb) crash.Breadcrumb {
	b.Category, b.Message, b.Data = u.text(b.Category), u.text(b.Message), mapped(b.Data, u.crumbData)
	return b
}

func (u user) frame(frame crash.Frame) crash.Frame {
	frame.Source, frame.Vars = slices.Clone(frame.Source), mapped(frame.Vars, u.pair)
	frame.Filename, frame.AbsPath = u.query(frame.Filename), u.query(frame.AbsPath)
	return frame
}

// query masks what follows a file's name: a browser gives the page's whole
// address for a script that is part of the page.
func (u user) query(path string) string {
	if start := strings.IndexAny(path, "?#"); start >= 0 {
		return path[:start] + u.text(path[start:])
	}
	return path
}

func (u user) text(text string) string {
	return maskFound(text, func(text string) []span { return append(findAll(text), u.find(text)...) })
}

var (
	versionName = regexp.MustCompile(`(?i)(?:version|release|build|^dist|^browser|^os|^runtime)$`)
	// userTag is how Sentry's tag says which of a user's values it holds.
	userTag = regexp.MustCompile(`^(?:id|email|username|ip):`)
)

// ownersDevice is a name such as "Dana's iPhone", "Danas-MacBook" or "iPad von Dana", and not a model's.
var ownersDevice = regexp.MustCompile(`\pL['’]s? |\pLs[ -](?:iP|i?Mac|MBP)| (?:von|van|de|di) |的|の`)

func (u user) pair(pair crash.Pair) crash.Pair {
	meaning := meaningOf(pair.Name)
	if _, isGroup := group(pair.Value, 0, true); isGroup && meaning == ordinary {
		meaning = meaningOfGroup(pair.Name)
	}
	if pair.Name == "device.name" && ownersDevice.MatchString(pair.Value) {
		meaning = personal
	}
	return u.pairMeaning(pair, meaning)
}

// queryParameters is what the SDKs call the values bound to a database query.
var queryParameters = regexp.MustCompile(`^(?:db\.params|db\.query\.parameter\..+|bindings)$`)

// crumbData masks all of a query's parameters: no name says which is a session's key or a password's hash.
func (u user) crumbData(pair crash.Pair) crash.Pair {
	if queryParameters.MatchString(pair.Name) {
		return u.pairMeaning(pair, secret)
	}
	return u.pair(pair)
}

func (u user) pairMeaning(pair crash.Pair, meaning meaning) crash.Pair {
	value := maskFound(pair.Value, func(text string) []span {
		spans := append(findAll(text), u.find(text)...)
		if versionName.MatchString(pair.Name) {
			return slices.DeleteFunc(spans, func(found span) bool {
				return dottedNumber.MatchString(text[found.start:found.end])
			})
		}
		value := span{len(userTag.FindString(text)), len(text)}
		return append(spans, value.holding(findInValue(value.of(text), meaning))...)
	})
	return crash.Pair{Name: u.text(pair.Name), Value: value}
}

func mapped[T any](values []T, change func(T) T) []T {
	values = slices.Clone(values)
	for i, value := range values {
		values[i] = change(value)
	}
	return values
}
