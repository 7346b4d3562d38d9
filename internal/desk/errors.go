package desk

import (
	"context"
	"fmt"
	"slices"

	"autofixd/internal/clip"
	"autofixd/internal/job"
)

const (
	errorsListed = 10
	titleWidth   = 90
	quoteWidth   = 300
)

// Lister returns a project's current errors, redacted.
type Lister func(ctx context.Context, project string) ([]job.Error, error)

// ProjectError is a current error and its project.
type ProjectError struct {
	Project string
	job.Error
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
	slices.SortStableFunc(all, func(a, b ProjectError) int { return job.WorstFirst(a.Error, b.Error) })
	return all, failures
}

// Errors lists the top errors of one project, or of all, for the bot.
func (d *Desk) Errors(ctx context.Context, name string) (job.Message, error) {
	projects, err := d.projects(name)
	if err != nil {
		return job.Message{}, err
	}
	all, failures := d.CurrentErrors.Top(ctx, namesOf(projects))
	if len(all) == 0 && len(failures) > 0 {
		return job.Message{}, failures[0]
	}
	if len(all) == 0 {
		return job.Say("No unresolved errors since the last run, or in the last day."), nil
	}
	message := job.Say(job.Count(len(all), "unresolved error") + ", the worst first:")
	for _, current := range all[:min(len(all), errorsListed)] {
		message.Add(job.Span{Text: current.ShortID, URL: current.Permalink},
			job.Span{Text: fmt.Sprintf(" %s, %s: ", clip.Line(string(current.Level), 10), current.Impact())}, d.Post.Words.Quote(current.Title, titleWidth))
	}
	if more := len(all) - errorsListed; more > 0 {
		message.Add(job.Span{Text: fmt.Sprintf("and %d more.", more)})
	}
	for _, failure := range failures {
		message.Add(job.Span{Text: "Not read: "}, d.Post.Words.Quote(failure.Error(), quoteWidth))
	}
	return message, nil
}
