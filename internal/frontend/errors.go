package frontend

import (
	"context"
	"fmt"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/richtext"
)

const (
	errorsListed = 10
	titleWidth   = 90
	quoteWidth   = 300
)

// Lister returns a project's current errors, redacted.
type Lister func(ctx context.Context, project string) ([]job.TrackedError, error)

// ProjectError is a current error and its project.
type ProjectError struct {
	Project string
	job.TrackedError
}

// Top lists the errors of all those projects by severity, and then users
// affected. Each failure names a project that could not be asked.
func (list Lister) Top(ctx context.Context, projects []string) (all []ProjectError, failures []error) {
	for _, project := range projects {
		listed, err := list(ctx, project)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", project, err))
		}
		for _, current := range listed {
			all = append(all, ProjectError{project, current})
		}
	}
	slices.SortStableFunc(all, func(a, b ProjectError) int { return job.WorstFirst(a.TrackedError, b.TrackedError) })
	return all, failures
}

// Errors lists the top errors of one project, or of all, for the bot.
func (d *Requests) Errors(ctx context.Context, name string) (richtext.Message, error) {
	projects, err := d.projects(name)
	if err != nil {
		return richtext.Message{}, err
	}
	all, failures := d.CurrentErrors.Top(ctx, namesOf(projects))
	if len(all) == 0 && len(failures) > 0 {
		return richtext.Message{}, failures[0]
	}
	if len(all) == 0 {
		return richtext.Say("No unresolved errors since the last run, or in the last day."), nil
	}
	message := richtext.Say(phrase.Count(len(all), "unresolved error") + ", the worst first:")
	for _, current := range all[:min(len(all), errorsListed)] {
		message.Add(richtext.Span{Text: current.ShortID, URL: current.Permalink},
			richtext.Span{Text: fmt.Sprintf(" %s, %s: ", clip.Line(string(current.Level), 10), current.Impact())},
			d.Post.Words.Quote(current.Title, titleWidth))
	}
	if more := len(all) - errorsListed; more > 0 {
		message.Add(richtext.Span{Text: fmt.Sprintf("and %d more.", more)})
	}
	for _, failure := range failures {
		message.Add(richtext.Span{Text: "Not read: "}, d.Post.Words.Quote(failure.Error(), quoteWidth))
	}
	return message, nil
}
