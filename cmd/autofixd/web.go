package main

import (
	"context"
	"fmt"
	"net"
	"time"

	"autofixd/internal/backtest"
	"autofixd/internal/frontend"
	"autofixd/internal/frontend/terminal"
	"autofixd/internal/frontend/web"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/text/redact"
	"autofixd/internal/wiring"
)

const (
	freeLoopbackPort = "127.0.0.1:0"
	// reloadGrace is how long a page may be away before it counts as closed.
	reloadGrace = 10 * time.Second
)

// runPage is the page of one run. Link is its address with the token, Opened and
// Closed tell of its reader, and Close stops serving it.
type runPage struct {
	*web.Server
	*web.OneRun
}

// serveRun serves one run, and no way to start another, on a free loopback port.
// Closing the page for good stops the run, which denies what waits. The caller
// holds the store's lock until the run has ended, saves the results before it ends
// it, and keeps the patch in the run's folder. task is shown as the report.
func (a *app) serveRun(ctx context.Context, store *state.Store, run int64, task job.Task) (runPage, error) {
	listener, token, err := a.listenOnce()
	if err != nil {
		return runPage{}, err
	}
	only := web.NewOneRun(ctx, store, run, task, reloadGrace)
	return runPage{
		web.Serve(ctx, listener, web.Site{Store: store, Scrubber: a.scrubber, Token: token, Only: only}), only,
	}, nil
}

// listenOnce is for a page that ends with its command. Its link is printed, so its
// token is never the lasting one.
func (a *app) listenOnce() (net.Listener, redact.Secret, error) {
	listener, err := web.Listen(freeLoopbackPort)
	return listener, web.NewToken(), err
}

// servePage serves the daemon's page, if the config asks for it.
func (a *app) servePage(ctx context.Context, counter *frontend.Requests) (stop func(), err error) {
	if a.config.Web.Listen == "" {
		return func() {}, nil
	}
	token, source, err := a.wiring().PageToken()
	if err != nil {
		return nil, err
	}
	listener, err := web.Listen(a.config.Web.Listen)
	if err != nil {
		return nil, err
	}
	server := web.Serve(ctx, listener, web.Site{
		Store: counter.Night.Runner.Store, Scrubber: a.scrubber, Token: token, Hosts: a.config.Web.Hosts,
		Requests: counter, ForgeDirs: a.forgeDirs(), Backtests: a.backtests(),
	})
	// A log is read by more people than should have the token.
	where := fmt.Sprintf("%s and its token is in %s", server.Address(), source)
	if terminal.IsTerminal(a.stderr) && source != web.TokenVariable {
		where = server.Link()
	}
	progress.Recordf(ctx, progress.Step, "The page is at %s", where)
	return server.Close, nil
}

func (a *app) forgeDirs() (dirs []string) {
	for _, project := range a.config.Projects {
		dirs = append(dirs, project.ForgeDir)
	}
	return dirs
}

// backtests is empty for a user with no cache folder, who can have run none.
func (a *app) backtests() backtest.Archive {
	folders, err := wiring.FixFoldersOf(a.getenv)
	if err != nil {
		return ""
	}
	return folders.Backtests()
}

// serveBacktests serves their page until ctx ends.
func (a *app) serveBacktests(ctx context.Context, store *state.Store) error {
	listener, token, err := a.listenOnce()
	if err != nil {
		return err
	}
	server := web.Serve(ctx, listener, web.Site{Store: store, Scrubber: a.scrubber, Token: token, Backtests: a.backtests()})
	defer server.Close()
	_ = a.say(a.stderr, "\nEach case is beside its real fix at "+server.Link()+"\nCtrl-C closes the page.")
	<-ctx.Done()
	return nil
}
