package model

import (
	"cmp"
	"net/http"
	"slices"

	"autofixd/internal/job"
)

// Reply is one turn of the model, or a fault in its place.
type Reply struct {
	text, reasoning string
	calls           []object

	cost            *job.Money
	noCost, noUsage bool

	status                         int
	body                           string
	incomplete, failed, errorEvent string
	cut, hang                      bool
}

// Say is a message. With no call beside it, it ends a fixer's loop.
func Say(text string) Reply { return Reply{text: text} }

// Answer is a structured answer. It is not checked against the schema, so that
// a script can give a wrong one.
func Answer(value any) Reply { return Say(string(marshal(value))) }

// Shell is one call of the built-in shell.
func Shell(commands ...string) Reply { return ShellWithin(0, 0, commands...) }

// ShellWithin is a call of the shell that asks for limits. Zero asks for none.
func ShellWithin(timeoutMS int64, maxOutputLength int, commands ...string) Reply {
	action := object{
		"type": "exec", "commands": append([]string{}, commands...), "timeout_ms": nil, "max_output_length": nil,
	}
	if timeoutMS != 0 {
		action["timeout_ms"] = timeoutMS
	}
	if maxOutputLength != 0 {
		action["max_output_length"] = maxOutputLength
	}
	return Reply{calls: []object{{"type": "shell_call", "action": action}}}
}

// Function is a call of any function, with arguments as they go on the wire.
func Function(name, arguments string) Reply {
	return Reply{calls: []object{{"type": "function_call", "name": name, "arguments": arguments}}}
}

// WriteFile is a call of write_file.
func WriteFile(path, content string) Reply {
	return Function("write_file", string(marshal(object{"path": path, "content": content})))
}

// EditFile is a call of edit_file.
func EditFile(path, oldText, newText string) Reply {
	return Function("edit_file", string(marshal(object{"path": path, "old_text": oldText, "new_text": newText})))
}

// And adds the calls and the message of others to the same turn.
func (r Reply) And(others ...Reply) Reply {
	for _, other := range others {
		r.text = cmp.Or(r.text, other.text)
		r.calls = slices.Concat(r.calls, other.calls)
	}
	return r
}

// Thinking gives the turn's reasoning a summary.
func (r Reply) Thinking(summary string) Reply { r.reasoning = summary; return r }

// Costing bills cost in place of the listed price.
func (r Reply) Costing(cost job.Money) Reply { r.cost = &cost; return r }

// WithoutCost reports tokens only, as other providers do.
func (r Reply) WithoutCost() Reply { r.noCost = true; return r }

// WithoutUsage reports neither tokens nor cost.
func (r Reply) WithoutUsage() Reply { r.noUsage = true; return r }

// Cut breaks the reply off: a stream after its last item, before its last event.
func (r Reply) Cut() Reply { r.cut = true; return r }

// Incomplete ends the turn early, for a reason such as "max_output_tokens". It is billed.
func (r Reply) Incomplete(reason string) Reply { r.incomplete = reason; return r }

// Failed ends the turn with response.failed. It is billed.
func (r Reply) Failed(message string) Reply { r.failed = message; return r }

// Interrupted ends a stream with an error event, and answers 500 where there is no stream.
func (r Reply) Interrupted(message string) Reply { r.errorEvent = message; return r }

// Hang sends nothing more until the client gives up.
func Hang() Reply { return Reply{hang: true} }

// HTTPError answers with a status and a body in place of a turn.
func HTTPError(status int, body string) Reply { return Reply{status: status, body: body} }

// OutOfCredit is the refusal for an empty account, which looks like a rate limit.
func OutOfCredit() Reply {
	return HTTPError(http.StatusTooManyRequests, `{"code":"resource-exhausted","error":`+
		`"Your team has either used all available credits or reached its monthly spending limit."}`)
}

// ContentRefused is the refusal for what one request says, which looks like a missing permission.
func ContentRefused() Reply {
	return HTTPError(http.StatusForbidden, `{"code":"permission-denied","error":"Content violates usage guidelines."}`)
}

// ContextFull is the refusal for an input that is too long.
func ContextFull() Reply {
	return HTTPError(http.StatusBadRequest, `{"code":"invalid-argument","error":`+
		`"This model's maximum prompt length is 500000 but the request contains more tokens."}`)
}
