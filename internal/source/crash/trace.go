package crash

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A deep stack is mostly framework. These bounds keep it from crowding out the
// frames that matter.
const (
	leadingFrames  = 25
	framesPerStack = 60
)

// Trace is the occurrence's message, exceptions and stacks as plain text: the
// root cause first, and in each stack the failing frame first.
func (o *Occurrence) Trace() string {
	var text strings.Builder
	if o.Message != "" {
		fmt.Fprintln(&text, o.Message)
	}
	for i, exception := range o.Exceptions {
		if i > 0 {
			text.WriteString("\nwhich led to ")
		}
		fmt.Fprintln(&text, exception)
		writeStack(&text, exception.Frames)
	}
	if o.Thread != nil && len(o.Thread.Frames) > 0 {
		fmt.Fprintln(&text, strings.TrimSpace("in thread "+o.Thread.Name))
		writeStack(&text, o.Thread.Frames)
	}
	return strings.TrimSpace(cmp.Or(text.String(), o.Title))
}

func writeStack(text *strings.Builder, frames []Frame) {
	shown := 0
	for _, frame := range slices.Backward(frames) {
		if shown < leadingFrames || frame.InApp && shown < framesPerStack {
			fmt.Fprintf(text, "  at %s\n", frame)
			shown++
		}
	}
	if shown < len(frames) {
		fmt.Fprintf(text, "  (%d more frames)\n", len(frames)-shown)
	}
}

func (e Exception) String() string {
	if e.Type == "" || e.Value == "" {
		return e.Type + e.Value
	}
	return e.Type + ": " + e.Value
}

func (f Frame) String() string {
	place := cmp.Or(f.Path(), f.Module, "unknown file")
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, f.Line)
	}
	return fmt.Sprintf("%s (%s)", cmp.Or(f.Function, "?"), place)
}

// Code is the frame's own line as the event recorded it, or empty.
func (f Frame) Code() string {
	for _, line := range f.Source {
		if line.Number == f.Line {
			return strings.TrimSpace(line.Text)
		}
	}
	return ""
}

// TopFrames returns at most limit frames, the failing one first: those that the
// SDK calls the application's, or any when it marks none.
func (o *Occurrence) TopFrames(limit int) []Frame {
	var all, inApp []Frame
	for _, stack := range o.Stacks() {
		for _, frame := range slices.Backward(stack) {
			all = append(all, frame)
			if frame.InApp {
				inApp = append(inApp, frame)
			}
		}
	}
	if len(inApp) > 0 {
		all = inApp
	}
	return all[:min(limit, len(all))]
}
