// Command autofixd turns a team's Sentry errors into issues and merge requests
// whose fixes it has checked itself.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

func main() {
	app := &app{
		stdout: os.Stdout, stderr: os.Stderr, environ: os.Environ(), now: time.Now, retry: remote.DefaultPolicy(),
	}
	os.Exit(app.execute(untilSignal(), os.Args[1:]))
}

// untilSignal returns a context that the first SIGINT or SIGTERM ends. A second
// signal kills the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(&job.Problem{Kind: job.Transient, Err: context.Canceled, Cause: "autofixd was told to stop"})
	}()
	return ctx
}
