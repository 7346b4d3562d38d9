package summarize

import (
	"fmt"
	"strings"

	"autofixd/internal/text/clip"
)

const (
	plainWidth  = 160
	plainOutput = 800
)

// Plain is parts of a ruling as lines for a terminal.
func Plain(all []Part) []string {
	var text lines
	unstressed := strings.NewReplacer("**", "").Replace
	for _, part := range all {
		switch {
		case part.Names != nil:
			text.add("", part.Words+": "+clip.Names(part.Names, listLimit, plainWidth)+".")
		case part.Output != "":
			text.add("", part.Words+":")
		case part.Words != "":
			text.add("", unstressed(part.Words))
		}
		for _, reason := range part.Reasons {
			text.add("", "- "+reason.Text)
			text.quote(clip.Middle(reason.Detail, plainOutput))
		}
		for _, row := range part.Rows {
			line := clip.Line(row.Label+" "+row.Code, plainWidth)
			if row.Label != "" && row.Code != "" {
				line = fmt.Sprintf("%s `%s`", row.Label, clip.Line(row.Code, plainWidth))
			}
			if row.After != "" {
				line += unstressed(fmt.Sprintf(": %s before, %s after", row.Before, row.After))
			}
			text.add("  ", line)
		}
		text.quote(clip.Middle(part.Lines+part.Output, plainOutput) + part.Command)
	}
	return text
}

func (l *lines) quote(text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		*l = append(*l, "    "+strings.TrimSuffix(line, "\n"))
	}
}
