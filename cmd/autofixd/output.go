package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"autofixd/internal/frontend/terminal"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/phrase"
)

func (a *app) addJSONFlag(command *cobra.Command) {
	command.Flags().BoolVar(&a.asJSON, "json", false, "print the result as JSON")
}

// print writes a command's result: value under --json, and text otherwise.
func (a *app) print(value any, text string) error {
	if !a.asJSON {
		return a.say(a.stdout, text)
	}
	encoded, err := a.scrubber.JSON(value, "  ")
	if err == nil {
		_, err = io.WriteString(a.stdout, encoded)
	}
	return err
}

func (a *app) say(out io.Writer, text string) error {
	_, err := fmt.Fprintln(out, escape.Terminal(a.scrubber.Hide(strings.TrimRight(text, "\n"))))
	return err
}

func (a *app) printer(out io.Writer) terminal.Printer {
	colour := terminal.IsTerminal(out) && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"
	return terminal.Printer{Out: out, Location: a.config.Location, Colour: colour}
}

// withLog sends to stderr what is recorded outside a run.
func (a *app) withLog(ctx context.Context) context.Context {
	printer := a.printer(a.stderr)
	return progress.WithRecorder(ctx, func(event progress.Event) {
		event.Time, event.Text = a.now(), a.scrubber.Hide(event.Text)
		printer.Live(event)
	})
}

// withPulse shows on stderr that a slow step is alive.
func (a *app) withPulse(ctx context.Context) context.Context {
	pulse := &terminal.Pulse{
		Out: a.stderr, Redraw: terminal.IsTerminal(a.stderr) && a.getenv("TERM") != "dumb",
		Hide: func(text string) string { return a.scrubber.Hide(text) }, // the config is loaded later
	}
	a.stdout, a.stderr = pulse.Around(a.stdout), pulse.Around(a.stderr)
	return progress.WithWatcher(ctx, pulse.Watch)
}

func (a *app) localTime(at time.Time) string {
	return at.In(a.config.Location).Format(phrase.TimeLayout)
}

// table aligns rows whose cells are parted by tabs.
func table(rows []string) string {
	var text strings.Builder
	writer := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(writer, strings.Join(rows, "\n"))
	_ = writer.Flush()
	return text.String()
}

// atTerminal reports whether a person can be asked a question.
func (a *app) atTerminal() bool {
	return terminal.IsTerminal(os.Stdin) && terminal.IsTerminal(a.stderr)
}
