// Package terminal shows a run's events to a person.
package terminal

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"

	"autofixd/internal/clip"
	"autofixd/internal/job"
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
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Live shows the steps of a run, one line for each thing that happens.
func (p Printer) Live(event job.Event) {
	switch {
	case event.Kind.Bulky(), event.Kind == job.EventSummary, event.Kind == job.EventUsage, event.Kind == job.EventMessage:
	case event.Kind == job.EventStep, event.Kind == job.EventWarning, event.Kind == job.EventQuestion:
		p.Full(event)
	default:
		event.Text = clip.Line(event.WithoutDiff().Text, lineWidth)
		p.Full(event)
	}
}

// Full shows all of an event.
func (p Printer) Full(event job.Event) { p.write(event, render(event)) }

// write indents all lines but the first, so that none can pass for an event of its own.
func (p Printer) write(event job.Event, lines []line) {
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
