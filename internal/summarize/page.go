package summarize

import (
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/redact"
)

const (
	// bodyLimit is in bytes, and below the 65,536 characters that GitHub takes.
	bodyLimit   = 64_000
	proseLimit  = 6000
	lineLimit   = 600
	outputLimit = 6000
	listLimit   = 20
)

// Writer writes for a forge. Whatever did not come from this package passes
// through one of its methods below, which redact, cut and escape it.
type Writer struct {
	Scrubber *redact.Scrubber
	// SkipCI asks the forge to run no pipeline on the commit.
	SkipCI bool
	// Public keeps back all of an event but its type and frames.
	Public bool
	// Subject puts words into the team's form for a subject, and escapes them. It may be nil.
	Subject func(words string) string
	// Trailers end each commit message, and Template is a description to fill in. Either may be empty.
	Trailers, Template string
	// halvings is how often the limits of a page's parts are halved.
	halvings int
	// masked keeps each text's masked form while fit writes a body again. Masking is the slow part.
	masked map[string]string
}

// fit writes a body again with shorter parts until it fits. Cutting the whole
// could leave a fence open, or lose the markers.
func (w Writer) fit(write func(Writer) page) string {
	const mostHalvings = 6
	w.masked = map[string]string{}
	for ; ; w.halvings++ {
		if body := write(w).String(); len(body) <= bodyLimit || w.halvings == mostHalvings {
			return body
		}
	}
}

// Post is an issue's or a merge request's text.
type Post struct{ Title, Body string }

func (w Writer) private(text string) string { return clip.Middle(w.mask(text), proseLimit>>w.halvings) }

func (w Writer) mask(text string) string {
	masked, known := w.masked[text]
	if !known {
		masked = w.Scrubber.Ends(text, max(proseLimit, outputLimit))
	}
	if w.masked != nil {
		w.masked[text] = masked
	}
	return masked
}

func (w Writer) title(text string) string { return escape.Title(w.private(text)) }

func (w Writer) subject(text string) string {
	if w.Subject == nil {
		return escape.Subject(w.private(text))
	}
	return w.Subject(w.private(text))
}

func (w Writer) prose(text string) string { return escape.Prose(w.private(text)) }

func (w Writer) line(text string) string {
	return escape.Line(clip.Line(w.private(text), lineLimit>>w.halvings))
}

func (w Writer) code(text string) string {
	return escape.Code(clip.Line(w.Scrubber.Hide(text), lineLimit>>w.halvings))
}

func (w Writer) folded(label, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n\n</details>", label, w.block(text))
}

func (w Writer) block(text string) string {
	return strings.Trim(escape.Block(clip.Middle(w.mask(text), outputLimit>>w.halvings)), "\n")
}

// reasons lists why a change is not Ready, and then the output behind each.
func (w Writer) reasons(reasons []job.Reason) page {
	var items []string
	var details page
	for _, reason := range reasons[:min(len(reasons), listLimit)] {
		items = append(items, "- "+w.line(reason.Text))
		details.add(w.folded("Details: "+strings.ReplaceAll(string(reason.Code), "_", " "), reason.Detail))
	}
	return append(page{strings.Join(items, "\n")}, details...)
}

// inSentry lists the case's errors, which are none for a report in words.
func inSentry(c *job.Case) []job.TrackedError {
	if c.Task.Error.Reported != "" {
		return nil
	}
	return c.Errors()
}

// impact has a line for each error that the case covers.
func (w Writer) impact(c *job.Case) string {
	var lines []string
	for _, covered := range inSentry(c) {
		line := "- " + escape.Link(covered.ShortID, covered.Permalink)
		if !w.Public {
			line += fmt.Sprintf(" (%s): %s", w.line(string(covered.Level)), covered.Impact())
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// page is Markdown blocks.
type page []string

func (p *page) add(blocks ...string) {
	for _, block := range blocks {
		block = strings.Trim(block, "\n")
		if block != "" {
			*p = append(*p, block)
		}
	}
}

// section adds a heading only if something stands under it.
func (p *page) section(heading string, blocks ...string) {
	var body page
	if body.add(blocks...); len(body) > 0 {
		*p = append(append(*p, "### "+heading), body...)
	}
}

func (p page) String() string { return strings.Join(p, "\n\n") }
