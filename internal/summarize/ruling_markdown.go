package summarize

import (
	"fmt"
	"strings"

	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

func (w Writer) parts(all []Part) (body page) {
	for _, part := range all {
		switch {
		case part.Reasons != nil:
			body.add(w.reasons(part.Reasons)...)
		case part.Rows != nil:
			body.add(w.table(part.Rows))
		case part.Names != nil:
			body.add(w.names(part.Words, part.Names))
		case part.Output != "":
			body.add(w.folded(part.Words, part.Output))
		case part.Lines != "":
			body.add(part.Words, w.block(part.Lines))
		case part.Command != "":
			// Masking what looks personal would break it.
			body.add(part.Words, escape.Block(clip.Middle(w.Scrubber.Hide(part.Command), bodyLimit>>w.halvings)))
		default:
			body.add(part.Words)
		}
	}
	return body
}

func (w Writer) table(rows []Row) string {
	lines := []string{"| | Without the fix | With the fix |", "|---|---|---|"}
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("| %s | %s | %s |", w.rowName(row), row.Before, row.After))
	}
	return strings.Join(lines, "\n")
}

func (w Writer) rowName(r Row) string {
	switch {
	case r.Label == "":
		return w.code(r.Code)
	case r.Code == "":
		return r.Label
	}
	return r.Label + ": " + w.code(r.Code)
}

func (w Writer) names(label string, names []string) string {
	var spans []string
	for _, name := range names[:min(len(names), listLimit)] {
		spans = append(spans, w.code(name))
	}
	if more := len(names) - listLimit; more > 0 {
		spans = append(spans, fmt.Sprintf("%d more", more))
	}
	return label + ": " + strings.Join(spans, ", ") + "."
}
