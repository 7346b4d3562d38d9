package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"autofixd/internal/job"
	"autofixd/internal/localfix"
)

// watchFix runs a fix before the person at the terminal, and on a page if they ask for one.
func (a *app) watchFix(ctx context.Context, fix *localfix.Fix, withPage bool) error {
	ctx, release := outliveTerminal(ctx)
	defer release()
	person := a.attend(ctx, fix.Runner.Store, a.printer(a.stderr).Follow)
	var page *runPage
	fix.Runner.Watch = person.watch
	fix.Started = func(running context.Context, run int64, task job.Task) error {
		if person.started(run); !withPage {
			return nil
		}
		// The page outlives the run, and shows how Ctrl-C ended it.
		served, err := a.serveRun(context.WithoutCancel(ctx), fix.Runner.Store, run, task)
		if err != nil {
			return err
		}
		page = &served
		_ = a.say(a.stderr, "Open this page to start; closing it stops the fix:\n  "+page.Link())
		select {
		case <-page.Opened():
			return nil
		case <-running.Done():
			return context.Cause(running)
		}
	}
	report, err := fix.Run(ctx)
	person.leave()
	if page != nil {
		defer page.Close()
	}
	if err != nil {
		return err
	}
	_ = a.say(a.stderr, "")
	if err := a.print(newRunJSON(report), report.Summary); err != nil {
		return err
	}
	if page != nil {
		a.linger(ctx, page)
	}
	if report.Failure != nil {
		return report.Failure
	}
	if failure := job.Worst(report.Failures()); failure != nil {
		return summarised{failure}
	}
	return nil
}

// outliveTerminal keeps a closed terminal, or the end of a pipe's reader, from
// killing a fix before its patch is saved. The former stops it, unless under nohup.
func outliveTerminal(ctx context.Context) (context.Context, context.CancelFunc) {
	// The commands would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) {
		return ctx, func() {}
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// linger keeps the page up for its result and its patch.
func (a *app) linger(ctx context.Context, page *runPage) {
	select {
	case <-page.Closed():
		return
	case <-ctx.Done():
		return
	default:
	}
	_ = a.say(a.stderr, "\nThe page stays up until it is closed, or until Ctrl-C.")
	select {
	case <-page.Closed():
	case <-ctx.Done():
	}
}
