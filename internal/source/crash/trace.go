package crash

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/text/clip"
)

// A deep stack is mostly framework. These bounds keep it from crowding out the
// frames that matter.
const (
	leadingFrames  = 25
	framesPerStack = 60
)

// traceRoom leaves space under the prompt's own limit for the marks of cuts.
const traceRoom = 20000

// Trace is the occurrence's message, exceptions and stacks as plain text: a cause before
// what it led to, a group before its members, and in each stack the failing frame first.
func (o *Occurrence) Trace() string {
	parts := o.traceParts(leadingFrames, framesPerStack)
	if o.Message != "" {
		parts = append([]string{o.Message + "\n"}, parts...)
	}
	sizes := make([]int, len(parts))
	for i, part := range parts {
		sizes[i] = len(part)
	}
	for i, share := range clip.Shares(sizes, traceRoom) {
		parts[i] = clip.Middle(parts[i], share)
	}
	return strings.TrimSpace(cmp.Or(strings.Join(parts, ""), o.Title))
}

// traceParts has each exception's words apart from its stack. A stack shows its
// leading frames, and the application's up to most.
func (o *Occurrence) traceParts(leading, most int) (parts []string) {
	var add func(at int, label, indent string)
	add = func(at int, label, indent string) {
		causes, members := o.heldBy(at)
		for _, cause := range causes {
			add(cause, label, indent)
			label = "\n" + indent + "which led to "
		}
		parts = append(parts, label+o.Exceptions[at].String()+"\n", stack(o.Exceptions[at].Frames, indent, leading, most))
		for i, member := range members {
			inner := indent + "    "
			add(member, fmt.Sprintf("\n%smember %d of %d: ", inner, i+1, len(members)), inner)
		}
	}
	if len(o.Exceptions) > 0 {
		add(len(o.Exceptions)-1, "", "")
	}
	if o.Thread != nil && len(o.Thread.Frames) > 0 {
		parts = append(parts, strings.TrimSpace("in thread "+o.Thread.Name)+"\n", stack(o.Thread.Frames, "", leading, most))
	}
	return parts
}

// heldBy returns an exception's causes, and its members in the order that the program had them.
func (o *Occurrence) heldBy(parent int) (causes, members []int) {
	for i, exception := range o.Exceptions[:parent] {
		switch {
		case cmp.Or(exception.Parent, i+1) != parent:
		case exception.Member:
			members = append([]int{i}, members...)
		default:
			causes = append(causes, i)
		}
	}
	return causes, members
}

func stack(frames []Frame, indent string, leading, most int) string {
	var text strings.Builder
	shown := 0
	for _, frame := range slices.Backward(frames) {
		if shown < leading || frame.InApp && shown < most {
			fmt.Fprintf(&text, "%s  at %s\n", indent, frame)
			shown++
		}
	}
	if shown < len(frames) {
		fmt.Fprintf(&text, "%s  (%d more frames)\n", indent, len(frames)-shown)
	}
	return text.String()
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
	if f.Line > 0 && f.Column > 0 {
		place = fmt.Sprintf("%s:%d", place, f.Column)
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
