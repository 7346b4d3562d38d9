package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"path/filepath"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"autofixd/internal/fixer/approval"
	"autofixd/internal/fixer/harness"
	"autofixd/internal/fixer/relay"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/redact"
	"autofixd/prompts"
)

// Place is a fixer's copy of the repository, in its sandbox.
type Place struct {
	job.Workspace
	// Listen opens a port on the sandbox's loopback.
	Listen func() (net.Listener, error)
	Start  func(context.Context, job.Command) (Process, error)
	Stage  harness.Stage
}

// Process is a command that runs in the sandbox.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader
	Wait           func() (job.Output, error)
	// Stop ends all that the command started, and closes the pipes.
	Stop func()
}

// Conversation is one fix, from the task through its repair rounds. It is not
// safe for concurrent use.
type Conversation struct {
	agent     *Agent
	prompts   *prompts.Set
	place     Place
	launch    launch
	loginCopy []byte
	relay     *relay.Relay
	server    *http.Server
	allowlist approval.Allowlist
	diffs     *harness.Diffs
	clock     *harness.Clock

	// running is nil between rounds, unless the agent cannot load a session.
	running *connection
	session sdk.SessionId
	// rules go before the task, since not every agent takes a system prompt.
	rules, task, account string
	turns                int
}

// Open starts the relay; the agent starts with the first prompt. The caller
// closes the conversation. The workspace may be moved away and back between prompts.
func (a *Agent) Open(ctx context.Context, set *prompts.Set, place Place) (*Conversation, error) {
	program, programErr := a.Program()
	signIn, signInErr := a.SignIn()
	if err := cmp.Or(a.CheckSettings(), programErr, signInErr); err != nil {
		return nil, err
	}
	settings := a.settings
	c := &Conversation{
		agent: a, prompts: set, place: place, loginCopy: signIn.loginCopy,
		allowlist: approval.New(place.Workspace, settings.Commands), diffs: &harness.Diffs{Stage: place.Stage},
		clock: harness.NewClock(settings.Timeout),
	}
	var err error
	if c.rules, err = c.brief(ctx); err != nil {
		return nil, err
	}
	listener, err := place.Listen()
	if err != nil {
		return nil, err
	}
	origin := "http://" + listener.Addr().String()
	c.launch = launch{
		Program: program, Line: settings.Agent, Home: filepath.Join(place.Temp, homeFolder),
		Origin: origin, URL: origin + relay.Base, Login: signIn.loginCopy != nil, Model: a.model(),
		Effort: settings.Model.Effort,
	}
	pass := signIn.model.Key
	if !c.launch.Login {
		c.launch.Key = "dummy-" + rand.Text()
		pass = redact.NewSecret("", c.launch.Key)
	}
	c.relay = relay.New(llm.New(signIn.model, settings.Options), pass, settings.Turns)
	c.relay.Only = a.model()
	c.server = &http.Server{Handler: c.relay, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = c.server.Serve(listener) }()
	return c, nil
}

// Close ends the agent and the relay.
func (c *Conversation) Close() error { return errors.Join(c.hangUp(), c.server.Close()) }

// Prompt lets the agent work on text until it ends its turn. The first prompt is
// the task. A limit is no error: it is in the Ending, and the work so far is in
// the workspace.
func (c *Conversation) Prompt(outer context.Context, text string) (job.Ending, error) {
	defer progress.Begin(outer, "the agent is working")()
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	if c.agent.settings.Timeout > 0 {
		c.clock.Start(func() { stop(errTimeUp) })
		defer c.clock.Stop()
	}
	endCalls := c.relay.Begin(ctx, stop)
	round := c.newRound(ctx)
	reason, err := c.exchange(round, text)
	tally, uncharged := endCalls()
	result := outcome{reason: reason, err: err, stopped: context.Cause(ctx), tally: tally}
	stop(nil)

	// An agent that can take its session up again leaves nothing running while its work is checked.
	if c.running != nil && (c.running.loads || result.err != nil || result.stopped != nil) {
		if err := c.hangUp(); err != nil {
			progress.Recordf(outer, progress.Warning, "cannot remove the copy of the login: %v", err)
		}
	}
	result.account, result.refused, result.wentOn, result.concluded = round.end()
	c.diffs.Touch()
	c.diffs.ShowLast(outer)
	c.turns, c.account = tally.Turns, cmp.Or(c.agent.settings.Scrubber.Hide(result.account), c.account)

	ending := job.Ending{Account: c.account, Turns: c.turns}
	if uncharged != nil {
		return ending, uncharged
	}
	ending.Limit, err = c.judge(outer, result)
	return ending, err
}

// exchange sends one prompt, to a new process if none is running.
func (c *Conversation) exchange(round *round, text string) (sdk.StopReason, error) {
	if c.running != nil && c.running.gone() {
		_ = c.hangUp()
	}
	fresh := false
	if c.running == nil {
		var err error
		if fresh, err = c.connect(round.ctx); err != nil {
			return "", err
		}
	}
	if fresh {
		opening := c.rules
		if c.task != "" {
			recap, err := c.prompts.Render("agent-recap", struct{ Task, Account string }{c.task, c.account})
			if err != nil {
				return "", err
			}
			opening += "\n\n" + recap
		}
		c.task, text = cmp.Or(c.task, text), opening+"\n\n"+text
	}
	progress.Record(round.ctx, progress.Event{Kind: progress.Prompt, Text: text})
	return c.running.prompt(round, c.session, text)
}

func (c *Conversation) hangUp() error {
	if c.running != nil {
		c.running.close()
		c.running = nil
	}
	return c.agent.removeLogin(c.place.Temp)
}
