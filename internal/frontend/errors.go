package frontend

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/richtext"
)

const (
	errorsListed = 10
	titleWidth   = 90
	quoteWidth   = 300
	patience     = 12 * time.Second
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
	// They are asked together, so that one that hangs does not use up the time of the others.
	lists, errs := make([][]job.TrackedError, len(projects)), make([]error, len(projects))
	var asking sync.WaitGroup
	for i, project := range projects {
		asking.Go(func() { lists[i], errs[i] = list(ctx, project) })
	}
	asking.Wait()
	for i, project := range projects {
		if errs[i] != nil {
			failures = append(failures, fmt.Errorf("%s: %w", project, job.CauseOf(ctx, errs[i])))
		}
		for _, current := range lists[i] {
			all = append(all, ProjectError{project, current})
		}
	}
	slices.SortStableFunc(all, func(a, b ProjectError) int { return job.WorstFirst(a.TrackedError, b.TrackedError) })
	return all, failures
}

// TopErrors is Top for a person who waits.
func (d *Requests) TopErrors(ctx context.Context, projects []string) (all []ProjectError, failures []error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, &job.Problem{
		Kind: job.Transient, Cause: fmt.Sprintf("Sentry has not answered within %s", patience), Remedy: "Ask again later.",
	})
	defer cancel()
	return d.CurrentErrors.Top(ctx, projects)
}

// Errors lists the top errors of one project, or of all, for the bot.
func (d *Requests) Errors(ctx context.Context, name string) (richtext.Message, error) {
	projects, err := d.projects(name)
	if err != nil {
		return richtext.Message{}, err
	}
	all, failures := d.TopErrors(ctx, namesOf(projects))
	if len(all) == 0 && len(failures) > 0 {
		return richtext.Message{}, failures[0]
	}
	if len(all) == 0 {
		return richtext.Say("No unresolved errors since the last run, or in the last day."), nil
	}
	message := richtext.Say(phrase.Count(len(all), "unresolved error") + ", the worst first:")
	outlook, err := d.Outlook(ctx)
	if err != nil {
		return richtext.Message{}, err
	}
	for _, current := range all[:min(len(all), errorsListed)] {
		state := ""
		if standing := outlook.Standings.Of(current.Key); standing != nil {
			state = " (" + standing.Label + ")"
		}
		message.Add(richtext.Span{Text: current.ShortID, URL: current.Permalink},
			richtext.Span{Text: fmt.Sprintf("%s %s, %s: ", state, clip.Line(string(current.Level), 10), current.Impact())},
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
