package summarize

import (
	"fmt"
	"strings"

	"autofixd/internal/clip"
	"autofixd/internal/escape"
	"autofixd/internal/job"
	"autofixd/internal/redact"
)

// A page with every part at its limit stays below the megabyte that GitLab takes.
const (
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
}

// Post is an issue's or a merge request's text.
type Post struct{ Title, Body string }

func (w Writer) private(text string) string { return w.Scrubber.Middle(text, proseLimit) }

func (w Writer) title(text string) string { return escape.Title(w.private(text)) }

func (w Writer) prose(text string) string { return escape.Prose(w.private(text)) }

func (w Writer) line(text string) string { return escape.Line(clip.Line(w.private(text), lineLimit)) }

func (w Writer) code(text string) string {
	return escape.Code(clip.Line(w.Scrubber.Hide(text), lineLimit))
}

func (w Writer) folded(label, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	block := escape.Block(w.Scrubber.Middle(text, outputLimit))
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n\n</details>", label, strings.Trim(block, "\n"))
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
func inSentry(c *job.Case) []job.Error {
	if c.Task.Error.Reported != "" {
		return nil
	}
	return c.Errors()
}

// impact has a line for each error that the case covers.
func impact(c *job.Case) string {
	var lines []string
	for _, covered := range inSentry(c) {
		lines = append(lines, fmt.Sprintf("- %s (%s): %s", escape.Link(covered.ShortID, covered.Permalink), escape.Line(string(covered.Level)), covered.Impact()))
	}
	return strings.Join(lines, "\n")
}

func markers(keys []job.Key) string {
	lines := make([]string, len(keys))
	for i, key := range keys {
		lines[i] = key.Marker()
	}
	return strings.Join(lines, "\n")
}

// page is Markdown blocks.
type page []string

func (p *page) add(blocks ...string) {
	for _, block := range blocks {
		if block = strings.Trim(block, "\n"); block != "" {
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
