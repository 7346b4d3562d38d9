// Package terminal shows a run's events to a person.
package terminal

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

const (
	indent    = "           "
	lineWidth = 160
)

// Printer writes events as text. No event can move the cursor or set a colour.
type Printer struct {
	Out      io.Writer
	Location *time.Location
	// Colour should be set only for a terminal.
	Colour bool
}

// IsTerminal reports whether a person is reading out.
func IsTerminal(out io.Writer) bool {
	if wrapped, ok := out.(around); ok {
		out = wrapped.out
	}
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Live shows the steps of a run, one line for each thing that happens.
func (p Printer) Live(event progress.Event) {
	switch {
	case event.Kind.Bulky(), event.Kind == progress.Summary, event.Kind == progress.Usage,
		event.Kind == progress.Message:
	case event.Kind == progress.Step, event.Kind == progress.Warning, event.Kind == progress.Question:
		p.Full(event)
	default:
		event.Text = clip.Line(event.WithoutDiff().Text, lineWidth)
		p.Full(event)
	}
}

// Full shows all of an event.
func (p Printer) Full(event progress.Event) { p.write(event, render(event)) }

// write indents all lines but the first, so that none can pass for an event of its own.
func (p Printer) write(event progress.Event, lines []line) {
	var text strings.Builder
	margin := event.Time.In(p.Location).Format(time.TimeOnly) + " "
	for _, each := range lines {
		style := color.New(each.style)
		if style.DisableColor(); p.Colour {
			style.EnableColor()
		}
		text.WriteString(margin + style.Sprint(each.text) + "\n")
		margin = indent
	}
	_, _ = io.WriteString(p.Out, text.String())
}
