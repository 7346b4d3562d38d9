package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

const (
	// startLimit bounds the time from an agent's start to an open session.
	startLimit = 3 * time.Minute
	// cancelGrace is for the answer to session/cancel, and exitGrace for saving a session.
	cancelGrace = 5 * time.Second
	exitGrace   = 2 * time.Second
	stderrLimit = 2 << 10
)

// connection is one process of the agent.
type connection struct {
	*sdk.ClientSideConnection
	client  *client
	process Process
	// loads means that the agent offers session/load.
	loads bool

	// exited is closed once stderr and exit are complete.
	exited chan struct{}
	stderr *clip.Buffer
	exit   job.Output
}

// connect starts the agent and opens the session. fresh means that the session
// knows nothing of earlier rounds.
func (c *Conversation) connect(ctx context.Context) (fresh bool, err error) {
	if err := c.agent.furnish(c.place.Temp, c.launch, c.loginCopy); err != nil {
		return false, fmt.Errorf("cannot write the agent's settings: %w", err)
	}
	// The process outlives the round, so that it can be told to cancel.
	process, err := c.place.Start(context.WithoutCancel(ctx), c.agent.command(c.launch))
	if err != nil {
		return false, err
	}
	agent := newConnection(process, &client{report: c.relay.Report})
	c.running = agent

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	// A write to an agent that does not read ends only with its pipe.
	defer context.AfterFunc(ctx, func() { _ = process.Stdin.Close() })()
	options, fresh, err := c.openSession(ctx, agent)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return false, breach(fmt.Sprintf("it had not opened a session after %s", startLimit))
	case err != nil:
		return false, agent.explain(err)
	}
	return fresh, c.checkModel(ctx, agent, options)
}

func newConnection(process Process, client *client) *connection {
	agent := &connection{
		client: client, process: process, exited: make(chan struct{}), stderr: clip.NewBuffer(stderrLimit),
	}
	// The library logs a line that it cannot parse whole, and reads from the moment it is made.
	quiet := make(chan struct{})
	agent.ClientSideConnection = sdk.NewClientSideConnection(client, process.Stdin, heldReader{process.Stdout, quiet})
	agent.SetLogger(slog.New(slog.DiscardHandler))
	close(quiet)
	go func() {
		defer close(agent.exited)
		var reading sync.WaitGroup
		reading.Go(func() { _, _ = io.Copy(agent.stderr, process.Stderr) })
		agent.exit, _ = process.Wait()
		reading.Wait()
	}()
	return agent
}

type heldReader struct {
	io.Reader
	until <-chan struct{}
}

func (h heldReader) Read(p []byte) (int, error) {
	<-h.until
	return h.Reader.Read(p)
}

func (c *Conversation) openSession(
	ctx context.Context, agent *connection,
) (options []sdk.SessionConfigOption, fresh bool, err error) {
	hello, err := agent.Initialize(ctx, sdk.InitializeRequest{
		ProtocolVersion: 1, ClientInfo: &sdk.Implementation{Name: "autofixd", Version: c.agent.settings.Version},
	})
	if err != nil {
		return nil, false, err
	}
	if hello.ProtocolVersion != 1 {
		return nil, false, breach(fmt.Sprintf("it speaks version %d of the protocol, and autofixd version 1",
			hello.ProtocolVersion))
	}
	agent.loads = hello.AgentCapabilities.LoadSession
	if method := c.agent.authMethod; method != "" {
		if _, err := agent.Authenticate(ctx, sdk.AuthenticateRequest{MethodId: sdk.AuthMethodId(method)}); err != nil {
			return nil, false, err
		}
	}
	if c.session != "" && agent.loads {
		// No round listens yet, so the history that the agent replays is not recorded again.
		loaded, err := agent.LoadSession(ctx, sdk.LoadSessionRequest{
			SessionId: c.session, Cwd: c.place.Dir, McpServers: []sdk.McpServer{}, Meta: c.agent.sessionMeta,
		})
		if err == nil || ctx.Err() != nil {
			return loaded.ConfigOptions, false, err
		}
		progress.Recordf(ctx, progress.Warning, "%s cannot load its session, so it is told the task again: %v",
			c.agent.title, agent.explain(err))
	}
	opened, err := agent.NewSession(ctx, sdk.NewSessionRequest{
		Cwd: c.place.Dir, McpServers: []sdk.McpServer{}, Meta: c.agent.sessionMeta,
	})
	c.session = opened.SessionId
	return opened.ConfigOptions, true, err
}

// checkModel exists because an agent that does not know a model takes another without a word.
func (c *Conversation) checkModel(ctx context.Context, agent *connection, options []sdk.SessionConfigOption) error {
	wanted, option := sdk.SessionConfigValueId(c.agent.modelPrefix+c.launch.Model), modelOption(options)
	if c.launch.Model == "" || option == nil || option.CurrentValue == wanted {
		return nil
	}
	changed, err := agent.SetSessionConfigOption(ctx, sdk.SetSessionConfigOptionRequest{
		ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: c.session, ConfigId: option.Id, Value: wanted},
	})
	if now := modelOption(changed.ConfigOptions); err == nil && now != nil && now.CurrentValue == wanted {
		return nil
	}
	return &job.Problem{Kind: job.Refused,
		Cause: fmt.Sprintf("%s would use the model %q in place of %q, so it got no prompt", c.agent.title,
			clip.Line(string(option.CurrentValue), 128), c.launch.Model),
		Remedy: "Set agent_model to a model that the agent knows, or to default."}
}

func modelOption(options []sdk.SessionConfigOption) *sdk.SessionConfigOptionSelect {
	for _, option := range options {
		choice := option.Select
		if choice != nil && choice.Category != nil && *choice.Category == sdk.SessionConfigOptionCategoryModel {
			return choice
		}
	}
	return nil
}

// prompt returns when the agent has answered, or has had its time to answer a cancel.
func (c *connection) prompt(round *round, session sdk.SessionId, text string) (sdk.StopReason, error) {
	if err := round.ctx.Err(); err != nil {
		return "", err
	}
	c.client.round.Store(round)
	ctx, giveUp := context.WithCancel(context.WithoutCancel(round.ctx))
	defer giveUp()
	defer context.AfterFunc(round.ctx, func() {
		time.AfterFunc(cancelGrace, func() { _ = c.process.Stdin.Close(); giveUp() })
		_ = c.Cancel(ctx, sdk.CancelNotification{SessionId: session})
	})()
	reply, err := c.Prompt(ctx, sdk.PromptRequest{SessionId: session, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
	if err != nil && round.ctx.Err() == nil {
		return "", c.explain(err)
	}
	return reply.StopReason, nil
}

// breach is an agent's failure to keep to the protocol, in words.
type breach string

func (b breach) Error() string { return string(b) }

// explain says why a request to the agent failed.
func (c *connection) explain(err error) error {
	select {
	case <-c.exited:
		return breach(fmt.Sprintf("it ended with code %d before it had answered (%s)", c.exit.ExitCode, c.lastWords()))
	case <-time.After(exitGrace / 2):
	}
	if failed, ok := errors.AsType[*sdk.RequestError](err); ok {
		return breach(clip.Line(fmt.Sprintf("it answered with error %d, %s %s", failed.Code, failed.Message,
			failed.Data), 600))
	}
	return breach(clip.Line(err.Error(), 600))
}

func (c *connection) lastWords() string {
	if words := clip.Line(c.stderr.String(), stderrLimit); words != "" {
		return words
	}
	return "it printed no reason"
}

func (c *connection) gone() bool {
	select {
	case <-c.Done():
		return true
	default:
		return false
	}
}

// close asks the agent to leave, and then ends every process that it started.
func (c *connection) close() {
	_ = c.process.Stdin.Close()
	select {
	case <-c.exited:
	case <-time.After(exitGrace):
	}
	c.process.Stop()
}
