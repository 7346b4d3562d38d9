package crash

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Surroundings are what a source knows of an error beyond one event. Any part may be missing.
type Surroundings struct {
	// Events are a spread of the error's other events.
	Events []Occurrence
	Tags   []TagSpread
	// FirstRelease is the first that sent the error, and LastGoodRelease the one before it.
	FirstRelease, LastGoodRelease Release
	// Spans and Logs lead up to the event in its trace, and OtherErrors are that trace's.
	Spans       []Span
	Logs        []Breadcrumb
	OtherErrors []string
	// Feedback is what users wrote about the error.
	Feedback []string
	// People are the event's user and those who wrote, for redaction to find elsewhere.
	People [][]Pair
}

// Release is a version, and the names by which git may know it.
type Release struct {
	Version   string
	Revisions []string
}

// TagSpread says how often an error's events had a tag's commonest values, the commonest first.
type TagSpread struct {
	Name   string
	Total  int
	Values []TagCount
}

// TagCount is one of a tag's values.
type TagCount struct {
	Value string
	Count int
}

// Span is one timed step of a trace.
type Span struct {
	Depth                    int
	Project, Op, Description string
	Milliseconds             float64
	// Failed means that the event happened in this span.
	Failed bool
}

func (s Span) String() string {
	line := fmt.Sprintf("%s[%s %s] %s (%.0f ms)", strings.Repeat(" ", s.Depth), s.Project, s.Op, s.Description,
		s.Milliseconds)
	if s.Failed {
		line += " <- the error"
	}
	return line
}

func (t TagSpread) String() string {
	return t.Name + ": " + strings.Join(each(t.Values, func(value TagCount) string {
		return fmt.Sprintf("%s (%d of %d)", value.Value, value.Count, t.Total)
	}), ", ")
}

const (
	leadRoom = 1500
	// leadLines is how much of a long list the lead has.
	leadLines = 4
	// A tag is agreed on if nine in ten of at least this many events have one value.
	leastAgreeing = 3
)

// Lead is the little that most likely matters, beside the latest event.
func (s Surroundings) Lead(latest *Occurrence) string {
	var since, failures []string
	if first := s.FirstRelease.Version; first != "" {
		since = []string{first}
	}
	for _, event := range s.Events {
		if failure := event.failure(); failure != latest.failure() && !slices.Contains(failures, failure) {
			failures = append(failures, failure)
		}
	}
	start := func(lines []string) []string { return lines[:min(len(lines), leadLines)] }
	end := func(lines []string) []string { return lines[max(len(lines)-leadLines, 0):] }
	return writeWithin(filled(
		section{heading: "Only since the release:", lines: since},
		section{heading: "Its events agree on:", lines: s.agreed()},
		section{heading: "Other events of it say:", lines: start(failures)},
		section{heading: "Other errors in its trace:", lines: start(s.OtherErrors)},
		section{heading: "The last spans of its trace:", lines: end(each(s.Spans, Span.String)), keepLast: true},
		section{heading: "The last log lines:", lines: end(each(s.Logs, Breadcrumb.String)), keepLast: true},
		section{heading: "Users wrote:", lines: start(s.Feedback)},
	), leadRoom)
}

func (s Surroundings) agreed() (lines []string) {
	for _, tag := range s.spreadOfTags() {
		if tag.Total >= leastAgreeing && len(tag.Values) > 0 && 10*tag.Values[0].Count >= 9*tag.Total {
			tag.Values = tag.Values[:1]
			lines = append(lines, tag.String())
		}
	}
	return lines
}

// Telling is false for a tag that is the same for any error of a project, or that is a person's.
func Telling(tag string) bool {
	return !strings.HasPrefix(tag, "user.") && !slices.Contains([]string{
		"level", "environment", "handled", "mechanism", "logger", "interface_type", "user", "url",
		"browser.name", "os.name", "runtime.name", "client_os.name",
	}, tag)
}

// spreadOfTags counts the tags of the events at hand where the source has not counted them all.
func (s Surroundings) spreadOfTags() []TagSpread {
	if len(s.Tags) > 0 {
		return s.Tags
	}
	counts := map[Pair]int{}
	var distinct []Pair
	for _, event := range s.Events {
		for _, tag := range event.Tags {
			counts[tag]++
			if counts[tag] == 1 && Telling(tag.Name) {
				distinct = append(distinct, tag)
			}
		}
	}
	slices.SortStableFunc(distinct, func(a, b Pair) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), counts[b]-counts[a])
	})
	var tags []TagSpread
	for _, tag := range distinct {
		if len(tags) == 0 || tags[len(tags)-1].Name != tag.Name {
			tags = append(tags, TagSpread{Name: tag.Name, Total: len(s.Events)})
		}
		last := &tags[len(tags)-1]
		last.Values = append(last.Values, TagCount{tag.Value, counts[tag]})
	}
	return tags
}

// Spread gives the tags' values, and each other event in only the lines that no earlier one had.
func (s Surroundings) Spread(latest *Occurrence) string {
	sections := filled(section{heading: "Tags:", lines: each(s.spreadOfTags(), TagSpread.String)})
	seen := map[[2]string]bool{}
	novel := func(event *Occurrence) (lines []string) {
		for _, part := range append([]section{{heading: event.failure()}}, event.facts(framesWithState)...) {
			var fresh []string
			for _, line := range append([]string{""}, part.lines...) {
				// A request's heading changes with its address, and its headers need not.
				kind, _, _ := strings.Cut(part.heading, ":")
				key := [2]string{kind, cmp.Or(line, part.heading)}
				if !seen[key] {
					seen[key], fresh = true, append(fresh, "  "+line)
				}
			}
			if len(fresh) > 0 {
				lines = append(append(lines, part.heading), slices.DeleteFunc(fresh, isBlank)...)
			}
		}
		return lines
	}
	novel(latest)
	for _, event := range s.Events {
		heading := "An event of " + event.Time.Format("2 Jan 15:04 MST") + " differs in:"
		sections = append(sections, filled(section{heading: heading, lines: novel(&event)})...)
	}
	return write(sections)
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// failure is the root cause and its place, on one line.
func (o *Occurrence) failure() string {
	line := cmp.Or(o.Message, o.Title)
	if len(o.Exceptions) > 0 {
		line = o.Exceptions[0].String()
	}
	for _, frame := range o.TopFrames(1) {
		line += " at " + frame.String()
	}
	return strings.Join(strings.Fields(line), " ")
}

// Trace gives what led up to the event.
func (s Surroundings) Trace() string {
	return write(filled(
		section{heading: "Other errors in the trace:", lines: s.OtherErrors},
		section{heading: "Spans, in order:", lines: each(s.Spans, Span.String)},
		section{heading: "Log lines, oldest first:", lines: each(s.Logs, Breadcrumb.String)},
	))
}
