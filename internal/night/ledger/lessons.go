package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/state"
)

// lessonRoom is in bytes. Each triage, fixer's turn and review pays for it.
const lessonRoom = 2000

// Remembered is a lesson with its source.
type Remembered struct {
	job.Lesson
	Project string `json:"project"`
	// URL and Title are those of the merge request, and Outcome is "open", "merged" or "declined".
	URL     string `json:"url"`
	Title   string `json:"title"`
	Outcome string `json:"outcome"`
}

func (r Remembered) String() string {
	return fmt.Sprintf("On %q (%s): %s", r.Title, r.Outcome, r.Text)
}

// Forgetting marks a lesson that a person has had forgotten.
func Forgetting(lesson string) state.Checkpoint { return state.Checkpoint("forgotten/" + lesson) }

// LessonsOf returns what models are told of a project: the newest lessons that fit.
func LessonsOf(ctx context.Context, reader Reader, project string) ([]Remembered, error) {
	resolutions, err := reader.Resolutions(ctx, project)
	if err != nil {
		return nil, err
	}
	return remembered(ctx, reader, project, resolutions)
}

// Lessons is LessonsOf for this project, as lines for a prompt.
func (l *Ledger) Lessons(ctx context.Context) (lines []string, _ error) {
	all, err := remembered(ctx, l.reader, l.settings.Project, l.resolutions)
	for _, lesson := range all {
		lines = append(lines, lesson.String())
	}
	return lines, err
}

func remembered(
	ctx context.Context, reader Reader, project string, resolutions map[string]job.Resolution,
) (kept []Remembered, _ error) {
	room := lessonRoom
	for _, from := range slices.SortedFunc(maps.Values(resolutions), func(a, b job.Resolution) int {
		return b.Number - a.Number
	}) {
		for _, lesson := range from.Lessons {
			forgotten, err := reader.Checkpoint(ctx, Forgetting(lesson.ID))
			if err != nil {
				return nil, err
			}
			if !forgotten.IsZero() {
				continue
			}
			one := Remembered{lesson, project, from.URL, from.Title, outcome(from)}
			room -= len(one.String())
			if room < 0 {
				return kept, nil
			}
			kept = append(kept, one)
		}
	}
	return kept, nil
}

func outcome(of job.Resolution) string {
	switch {
	case of.Declined:
		return "declined"
	case of.Merged.IsZero():
		return "open"
	}
	return "merged"
}
