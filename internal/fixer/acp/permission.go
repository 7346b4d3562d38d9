package acp

import (
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

// permit answers a request for permission. The answer is a courtesy, not a
// boundary: what an agent does without asking, the sandbox confines.
func (r *round) permit(request sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	call, open := r.asked(request.ToolCall)
	if !open {
		return sdk.NewRequestPermissionOutcomeCancelled()
	}
	// Options are chosen by kind: their ids and their order differ between agents.
	find := func(kind sdk.PermissionOptionKind) int {
		return slices.IndexFunc(request.Options, func(option sdk.PermissionOption) bool { return option.Kind == kind })
	}
	objection, choice := "the agent offered no way to allow it only once", find(sdk.PermissionOptionKindAllowOnce)
	if choice >= 0 {
		objection = r.object(call)
	}
	if objection != "" {
		choice = find(sdk.PermissionOptionKindRejectOnce)
	}
	if !r.answered(call, objection) || choice < 0 {
		return sdk.NewRequestPermissionOutcomeCancelled()
	}
	return sdk.NewRequestPermissionOutcomeSelected(request.Options[choice].OptionId)
}

// asked returns the call as it stands, unless the round is over.
func (r *round) asked(update sdk.ToolCallUpdate) (toolCall, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return toolCall{}, false
	}
	call := r.merge(update)
	r.announce(call)
	return *call, true
}

// answered records the answer, unless the round ended while it was sought.
func (r *round) answered(call toolCall, objection string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := clip.Line(call.label(), 200)
	switch {
	case r.ctx.Err() != nil:
		return false
	case objection == "":
		r.record(progress.Info, "Allowed once: "+name)
	default:
		r.record(progress.Warning, fmt.Sprintf("Refused, because %s: %s", objection, name))
		r.refused, r.wentOn = fmt.Sprintf("%q, because %s", name, objection), false
	}
	return true
}

// object says why a call may not run, or nothing. It may wait for a person.
func (r *round) object(call toolCall) string {
	c := r.conversation
	if call.writes() {
		for _, path := range call.paths {
			_, inWorkspace := inside(c.place.Dir, c.place.Dir, path)
			if _, inScratch := inside(c.place.Temp, c.place.Dir, path); !inWorkspace && !inScratch {
				return "it would write outside the workspace"
			}
		}
	}
	line := call.command()
	if !c.agent.settings.AskFirst || line == "" && call.kind != sdk.ToolKindExecute {
		return ""
	}
	if line == "" {
		line = call.label()
	} else if _, unlisted := c.allowlist.Check(line); unlisted == nil {
		return ""
	}
	defer c.clock.Pause()()
	switch progress.Ask(r.ctx, line) {
	case progress.Approved:
		return ""
	case progress.Denied:
		return "a person denied it"
	default:
		return "it needs approval and nobody was there to ask"
	}
}
