package crash

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	framesWithState   = 3
	latestBreadcrumbs = 20
	// circumstancesRoom leaves space under the prompt's own limit for indents and the marks of cuts.
	circumstancesRoom = 7000
)

// Circumstances is a short text on what surrounded the failure: the state of its
// top frames, the request, the extra data, the tags and what happened just before.
func (o *Occurrence) Circumstances() string {
	recent := o.Breadcrumbs[max(len(o.Breadcrumbs)-latestBreadcrumbs, 0):]
	return writeWithin(append(o.facts(framesWithState), breadcrumbs(recent)...), circumstancesRoom)
}

// Whole is all that is known of the occurrence, as text to search.
func (o *Occurrence) Whole() string {
	return o.Message + "\n" + strings.Join(o.traceParts(math.MaxInt, math.MaxInt), "") + "\n" +
		write(append(o.facts(math.MaxInt), breadcrumbs(o.Breadcrumbs)...))
}

// facts are the parts in which two events of one error can be compared.
func (o *Occurrence) facts(frames int) []section {
	var sections []section
	for _, frame := range o.TopFrames(frames) {
		if frame.Code() != "" || len(frame.Vars) > 0 {
			heading := fmt.Sprintf("At %s: %s", frame, frame.Code())
			sections = append(sections, section{heading: heading, lines: each(frame.Vars, Pair.String)})
		}
	}
	if request := o.Request; request != nil {
		heading := "Request: " + strings.TrimSuffix(request.Method+" "+request.URL+"?"+request.Query, "?")
		sections = append(sections, section{heading: heading, lines: each(request.Headers, Pair.String)})
		if request.Body != "" {
			sections = append(sections, section{heading: "Body:", lines: []string{request.Body}})
		}
	}
	tags := o.Tags
	if release := (Pair{Name: "release", Value: o.Release}); o.Release != "" && !slices.Contains(tags, release) {
		tags = append([]Pair{release}, tags...)
	}
	return append(sections, filled(
		section{heading: "Extra data:", lines: each(o.Extra, Pair.String)},
		section{heading: "Contexts:", lines: byContext(o.Contexts)},
		section{heading: "Tags:", lines: each(tags, Pair.String)},
	)...)
}

// byContext gives each context one line, so that a device's many fields count as one part.
func byContext(fields []Pair) []string {
	var lines []string
	current := ""
	for _, field := range fields {
		context, name, nested := strings.Cut(field.Name, ".")
		switch {
		case !nested:
			lines = append(lines, field.String())
		case context == current && len(lines) > 0:
			lines[len(lines)-1] += ", " + name + " = " + field.Value
		default:
			lines = append(lines, context+": "+name+" = "+field.Value)
		}
		current = context
	}
	return lines
}

func breadcrumbs(crumbs []Breadcrumb) []section {
	return filled(section{heading: "Just before, oldest first:", lines: each(crumbs, Breadcrumb.String), keepLast: true})
}

func (p Pair) String() string { return p.Name + " = " + p.Value }

func (b Breadcrumb) String() string {
	line := fmt.Sprintf("[%s] %s", b.Category, b.Message)
	for _, pair := range b.Data {
		line += fmt.Sprintf(" %s=%s", pair.Name, pair.Value)
	}
	return line
}
