package triage

import (
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

// These hold an error to 2,000 characters, whatever its event says.
const (
	framesShown = 4
	lineLimit   = 240
)

type input struct {
	Named   bool
	Errors  []string
	Signals []Reading
	Lessons []string
}

func describe(offer Offer) input {
	described := input{Named: offer.Named, Signals: offer.Signals, Lessons: offer.Lessons}
	for _, task := range offer.Tasks {
		described.Errors = append(described.Errors, describeTask(task))
	}
	return described
}

// describeTask puts each fact on one line, so that no title can pass for another field.
func describeTask(task job.Task) string {
	var text strings.Builder
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", name, clip.Line(value, lineLimit))
		}
	}
	sentryError := task.Error
	field("shortid", task.Name)
	field("title", sentryError.Title)
	field("culprit", sentryError.Culprit)
	field("level", string(sentryError.Level))
	field("impact", sentryError.Impact())
	if task.Earlier != nil {
		field("history", "it came back after a fix was merged")
	}
	field("permalink", sentryError.Permalink)
	if latest := sentryError.Latest; latest != nil && len(latest.Exceptions) > 1 {
		field("root cause", latest.Exceptions[0].String())
	}
	for _, frame := range topFrames(task) {
		field("at", frame)
	}
	return text.String()
}

// topFrames prefers the frames that were found in the repository to the SDK's guess.
func topFrames(task job.Task) []string {
	var frames []string
	for _, site := range task.Sites[:min(len(task.Sites), framesShown)] {
		frames = append(frames, site.String())
	}
	if len(frames) == 0 && task.Error.Latest != nil {
		for _, frame := range task.Error.Latest.TopFrames(framesShown) {
			frames = append(frames, frame.String())
		}
	}
	return frames
}
