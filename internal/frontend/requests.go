// Package frontend is what people ask of a running daemon without a shell. It starts
// its runs through night, so they meet the schedule's lock and limits.
package frontend

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/run/progress"
	"autofixd/internal/source/sentry"
	"autofixd/internal/state"
	"autofixd/internal/system/sleep"
	"autofixd/internal/text/richtext"
)

// poll is how soon a new report or answer is noticed.
const poll = time.Second

// Requests serves the people who talk to one daemon.
type Requests struct {
	Night *night.Night
	Post  Announcer
	// NextRun is the schedule's.
	NextRun       func(after time.Time) time.Time
	CurrentErrors Lister
	// OpenForge returns a client of its own, since a run may be using the project's.
	OpenForge     func(project string) (forge.Forge, error)
	ReportsPerDay int

	// life is Open's context: a run must outlive the request that starts it.
	life context.Context
	work sync.WaitGroup
	// intake makes counting a person's reports and adding one a single step.
	intake sync.Mutex
}

// Open starts the work on reports and answers, and lets runs start. All of it
// ends with ctx, and wait returns when it has.
func (d *Requests) Open(ctx context.Context) (wait func()) {
	d.life = ctx
	d.work.Go(func() { d.repeat(ctx, d.runReports) })
	d.work.Go(func() { d.repeat(ctx, d.noteAnswers) })
	return d.work.Wait
}

// failurePause is the wait after the data folder or a forge has failed.
const failurePause = 5 * time.Minute

func (d *Requests) repeat(ctx context.Context, task func(context.Context) error) {
	for {
		pause := poll
		if err := d.survive(func() error { return task(ctx) }); err != nil && ctx.Err() == nil {
			progress.Recordf(ctx, progress.Warning, "%v", err)
			pause = failurePause
		}
		if !sleep.For(ctx, pause) {
			return
		}
	}
}

// survive turns a panic into an error, so that it does not end the daemon and its schedule.
func (d *Requests) survive(task func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			d.Night.Panicked(value)
			err = errors.New("autofixd has a bug. Please report it, with the stack that it printed")
		}
	}()
	return task()
}

// Start begins a run and returns its number, without waiting for its end.
func (d *Requests) Start(request night.Request) (int64, error) {
	if request.Project != "" {
		if _, err := d.projects(request.Project); err != nil {
			return 0, err
		}
	}
	if d.life.Err() != nil {
		return 0, &job.Problem{
			Kind: job.Transient, Cause: "autofixd is shutting down", Remedy: "Ask again once it is back.",
		}
	}
	started, failed := make(chan int64, 1), make(chan error, 1)
	request.Started = func(run int64) { started <- run }
	d.work.Go(func() {
		if err := d.survive(func() error { _, err := d.Night.Run(d.life, request); return err }); err != nil {
			failed <- err
		}
	})
	select {
	case run := <-started:
		return run, nil
	case err := <-failed:
		return 0, err
	}
}

// Run starts a run for the bot.
func (d *Requests) Run(_ context.Context, issue, project string) (richtext.Message, error) {
	request := night.Request{StartedBy: "discord", Project: project}
	if issue != "" {
		ref, err := sentry.ParseRef(issue)
		if err != nil {
			return richtext.Message{}, err
		}
		request.Issue = &ref
	}
	run, err := d.Start(request)
	if errors.Is(err, state.ErrLocked) {
		return richtext.Say("A run is going already. /autofix status shows it, and /autofix stop ends it."), nil
	}
	return richtext.Say(
		fmt.Sprintf("Run %d has started. Its result will be posted in the maintainers' channel.", run)), err
}

// Stop ends the run that is going, in whichever process.
func (d *Requests) Stop(ctx context.Context) (richtext.Message, error) {
	runs, err := d.Night.Runner.Store.Runs(ctx, 1)
	if len(runs) == 0 || runs[0].Status != state.Running {
		return richtext.Say("No run is going."), err
	}
	return richtext.Say(fmt.Sprintf("Run %d is stopping. The next run takes up what is left.", runs[0].ID)),
		d.Night.Runner.Store.AskToStop(ctx, runs[0].ID)
}

// projects returns the project of that name, or all for an empty name.
func (d *Requests) projects(name string) ([]night.Project, error) {
	if name == "" {
		return d.Night.Projects, nil
	}
	for _, project := range d.Night.Projects {
		if project.Name == name {
			return []night.Project{project}, nil
		}
	}
	return nil, job.NoSuchProject(name, d.ProjectNames())
}

// ProjectNames lists every project.
func (d *Requests) ProjectNames() []string { return namesOf(d.Night.Projects) }

func namesOf(projects []night.Project) (names []string) {
	for _, project := range projects {
		names = append(names, project.Name)
	}
	return names
}

// StartWords begins a fix from a maintainer's own words.
func (d *Requests) StartWords(startedBy, project, text string) (int64, error) {
	projects, err := d.projects(project)
	if err != nil {
		return 0, err
	}
	if strings.TrimSpace(text) == "" || len(projects) > 1 {
		return 0, &job.Problem{
			Kind: job.Misconfigured, Cause: "a fix needs a project and a description of the bug", Remedy: "Give both.",
		}
	}
	report := d.newReport(projects[0].Name, text)
	report.Phase = job.ReportApproved
	return d.Start(night.Request{StartedBy: startedBy, Project: report.Project, BugReport: &report})
}
