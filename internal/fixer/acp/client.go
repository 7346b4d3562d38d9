package acp

import (
	"context"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"autofixd/internal/job"
)

// client answers one process of the agent. It offers no files and no terminal:
// the agent uses its own tools, inside the sandbox.
type client struct {
	// round is nil until the first prompt.
	round  atomic.Pointer[round]
	report func(job.Money)
}

func (c *client) SessionUpdate(_ context.Context, params sdk.SessionNotification) error {
	round := c.round.Load()
	if usage := params.Update.UsageUpdate; usage != nil && usage.Cost != nil && usage.Cost.Currency == "USD" {
		c.report(job.Dollars(min(max(usage.Cost.Amount, 0), 1e6)))
	}
	if round != nil {
		round.update(params.Update)
	}
	return nil
}

func (c *client) RequestPermission(
	_ context.Context, params sdk.RequestPermissionRequest,
) (sdk.RequestPermissionResponse, error) {
	outcome := sdk.NewRequestPermissionOutcomeCancelled()
	if round := c.round.Load(); round != nil {
		outcome = round.permit(params)
	}
	return sdk.RequestPermissionResponse{Outcome: outcome}, nil
}

func (*client) CompleteElicitation(context.Context, sdk.CompleteElicitationNotification) error {
	return nil
}

func (*client) CreateElicitation(
	context.Context, sdk.CreateElicitationRequest,
) (none sdk.CreateElicitationResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodElicitationCreate)
}

func (*client) ReadTextFile(context.Context, sdk.ReadTextFileRequest) (none sdk.ReadTextFileResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodFsReadTextFile)
}

func (*client) WriteTextFile(context.Context, sdk.WriteTextFileRequest) (none sdk.WriteTextFileResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodFsWriteTextFile)
}

func (*client) CreateTerminal(context.Context, sdk.CreateTerminalRequest) (none sdk.CreateTerminalResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodTerminalCreate)
}

func (*client) KillTerminal(context.Context, sdk.KillTerminalRequest) (none sdk.KillTerminalResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodTerminalKill)
}

func (*client) TerminalOutput(context.Context, sdk.TerminalOutputRequest) (none sdk.TerminalOutputResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodTerminalOutput)
}

func (*client) ReleaseTerminal(
	context.Context, sdk.ReleaseTerminalRequest,
) (none sdk.ReleaseTerminalResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodTerminalRelease)
}

func (*client) WaitForTerminalExit(
	context.Context, sdk.WaitForTerminalExitRequest,
) (none sdk.WaitForTerminalExitResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.ClientMethodTerminalWaitForExit)
}
