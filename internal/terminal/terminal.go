// Package terminal shows a run's events to a person.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"

	"autofixd/internal/clip"
	"autofixd/internal/escape"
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
	case event.Kind == job.EventStep, event.Kind == job.EventWarning:
		p.Full(event)
	default:
		event.Text = clip.Line(event.Text, lineWidth)
		p.Full(event)
	}
}

// Full shows all of an event.
func (p Printer) Full(event job.Event) {
	text, style := event.Text, color.New(color.Faint)
	switch event.Kind {
	case job.EventStep:
		text, style = event.Scope()+text, color.New(color.Bold)
	case job.EventWarning:
		text, style = "  warning: "+text, color.New(color.FgYellow)
	case job.EventCommand:
		text, style = "  $ "+text, color.New(color.FgCyan)
	case job.EventNote, job.EventEdit:
		text, style = "  "+text, color.New(color.Reset)
	default:
		text = fmt.Sprintf("  [%s] %s", event.Kind, text)
	}
	if style.DisableColor(); p.Colour {
		style.EnableColor()
	}
	text = strings.ReplaceAll(escape.Terminal(strings.TrimRight(text, "\n")), "\n", "\n"+indent)
	_, _ = fmt.Fprintln(p.Out, event.Time.In(p.Location).Format(time.TimeOnly), style.Sprint(text))
}
