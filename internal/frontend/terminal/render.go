package terminal

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/fatih/color"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/escape"
)

const (
	plain   = color.Reset
	faint   = color.Faint
	strong  = color.Bold
	thought = color.Italic
	alert   = color.FgYellow
	command = color.FgCyan
	cost    = color.FgMagenta
	added   = color.FgGreen
	removed = color.FgRed
)

// line is text that is safe to print, and holds no newline.
type line struct {
	style color.Attribute
	text  string
}

func lines(style color.Attribute, text string) (all []line) {
	for each := range strings.SplitSeq(strings.TrimRight(escape.Terminal(text), "\n"), "\n") {
		all = append(all, line{style, each})
	}
	return all
}

func render(event progress.Event) []line {
	switch event.Kind {
	case progress.Step:
		return lines(strong, event.Scope()+event.Text)
	case progress.Warning:
		return lines(alert, "  warning: "+event.Text)
	case progress.Command:
		return lines(command, "  $ "+event.Text)
	case progress.Info:
		return lines(plain, "  "+event.Text)
	case progress.Edit:
		return diff("  " + event.Text)
	case progress.Diff:
		return diff("  The whole change:\n" + event.Text)
	case progress.Question:
		return question(event.Text)
	case progress.Answer:
		return lines(alert, "  "+decision(progress.Decision(event.Text)))
	}
	return lines(faint, fmt.Sprintf("  [%s] %s", event.Kind, event.Text))
}

// diff colours a title and the unified diff below it.
func diff(text string) []line {
	all := lines(plain, text)
	// In a hunk "--- x" is a removed line, and before one a file's name.
	inHunk := false
	for i := 1; i < len(all); i++ {
		switch each := &all[i]; {
		case strings.HasPrefix(each.text, "@@"):
			inHunk, each.style = true, command
		case !inHunk || strings.HasPrefix(each.text, "diff "):
			inHunk, each.style = false, strong
		case strings.HasPrefix(each.text, "+"):
			each.style = added
		case strings.HasPrefix(each.text, "-"):
			each.style = removed
		}
	}
	return all
}

// question shows every character of a command. The count comes last so that it
// stays in view when a long command has pushed its own start off the screen.
func question(text string) []line {
	all := lines(alert, "  This command needs approval:")
	for each := range strings.SplitSeq(text, "\n") {
		all = append(all, line{strong, "| " + visible(each)})
	}
	if count := len(all) - 1; count > 1 || len(text) > lineWidth {
		all = append(all, line{alert, fmt.Sprintf("(%d bytes, from line 1 to line %d)", len(text), count)})
	}
	return all
}

// visible goes further than escape.Terminal, which spares what prose needs:
// joiners, other kinds of space, tabs and the CR of a CRLF.
func visible(text string) string {
	var out strings.Builder
	for _, r := range escape.Terminal(text) {
		if unicode.IsPrint(r) &&
			!unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	return out.String()
}

func decision(made progress.Decision) string {
	switch made {
	case progress.Approved:
		return "Approved."
	case progress.Unattended:
		return "Denied, since there is nobody to ask."
	case progress.Stopped:
		return "Denied, since the run was stopped."
	}
	return "Denied."
}
