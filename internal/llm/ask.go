package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/prompts"
)

const (
	askTries       = 2
	complaintLimit = 1000
)

// Question is a call whose answer follows a JSON schema.
type Question struct {
	// Name names the schema, such as "triage".
	Name, Instructions, Input string
	Schema                    json.RawMessage
}

// Ask decodes the model's answer into answer, a pointer. An answer that breaks
// the schema, or that answer's own `Validate() error` method refuses, is asked
// for once more; a second such answer is a Transient problem.
func (c *Client) Ask(ctx context.Context, question Question, answer any) error {
	request, err := c.Pose(ctx, question)
	if err != nil {
		return err
	}
	return c.Conclude(ctx, question, request, nil, answer)
}

// Pose returns a question's first request, for a caller that lets the model use tools before it answers.
func (c *Client) Pose(ctx context.Context, question Question) (Request, error) {
	if _, err := question.compile(); err != nil {
		return Request{}, err
	}
	if c.Plain() {
		// Some servers ignore the format that a request asks for.
		question.Instructions += "\n\nAnswer with only JSON that follows this schema:\n" +
			string(encode(question.Schema))
	}
	progress.Recordf(ctx, progress.Prompt, "%s\n\n%s", question.Instructions, question.Input)
	return Request{
		Input:  []Item{System(question.Instructions), User(question.Input)},
		format: schemaFormat{Type: "json_schema", Name: question.Name, Strict: true, Schema: question.Schema},
	}, nil
}

// Conclude does as Ask with a request that Pose began, and allows no more tools.
// given is the reply to that request, if it has been sent already.
func (c *Client) Conclude(ctx context.Context, question Question, request Request, given *Reply, answer any) error {
	schema, err := question.compile()
	if err != nil {
		return err
	}
	body := c.bodyOf(request)
	if len(body.Tools) > 0 {
		body.ToolChoice = "none" // They stay listed, since the input holds calls of them.
	}
	for try := 1; ; try++ {
		var reply Reply
		if try == 1 && given != nil {
			reply = *given
		} else {
			if reply, err = c.call(ctx, responsesPath, body); err != nil {
				return err
			}
			reply.Record(ctx)
		}
		wrong := accept(reply, schema, answer)
		if wrong == nil {
			return nil
		}
		complaint := clip.Line(wrong.Error(), complaintLimit)
		if try == askTries {
			return &job.Problem{Kind: job.Transient, Err: errors.Join(errInvalidAnswer, wrong),
				Cause: fmt.Sprintf("%s twice gave no valid %s answer (%s)", c.model.Name, question.Name,
					c.quote(complaint)),
				Remedy: "If this lasts, use a model that supports structured output."}
		}
		again := "Your answer cannot be used: " + complaint +
			"\nAnswer again, with only the JSON that the schema describes."
		progress.Record(ctx, progress.Event{Kind: progress.Prompt, Text: again})
		// A call would need an output, and none was offered.
		if len(reply.Calls) == 0 {
			body.Input = append(body.Input, reply.Items...)
		}
		body.Input = append(body.Input, User(again))
	}
}

func (q Question) compile() (*jsonschema.Schema, error) {
	schema, err := compile(q.Schema)
	if err != nil {
		return nil, &job.Problem{Kind: job.Misconfigured, Err: err,
			Cause: fmt.Sprintf("%s.schema.json is not a JSON schema (%s)", q.Name,
				clip.Line(err.Error(), complaintLimit)),
			Remedy: "Correct your copy in prompts_dir, or delete it to use the built-in one."}
	}
	return schema, nil
}

func compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	const address = "urn:answer"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// accept fills in answer, or leaves it as it was and says what is wrong.
func accept(reply Reply, schema *jsonschema.Schema, answer any) error {
	if reply.Incomplete != "" {
		return fmt.Errorf("it was cut short (%s)", reply.Incomplete)
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(reply.Text))
	if err != nil {
		return fmt.Errorf("it is not JSON (%w)", err)
	}
	if err := schema.Validate(document); err != nil {
		return err
	}
	// A copy, not a zero value: Validate may need fields that the caller set.
	target := reflect.ValueOf(answer).Elem()
	draft := reflect.New(target.Type())
	draft.Elem().Set(target)
	if err := json.Unmarshal([]byte(reply.Text), draft.Interface()); err != nil {
		return err
	}
	if validator, ok := draft.Interface().(interface{ Validate() error }); ok {
		if err := validator.Validate(); err != nil {
			return err
		}
	}
	target.Set(draft.Elem())
	return nil
}

// NewQuestion makes a question from three files: the instructions NAME.md, the
// template NAME-input.md, which is filled with input, and NAME.schema.json.
func NewQuestion(set *prompts.Set, name string, input any) (Question, error) {
	instructions, err := set.Render(name, nil)
	if err != nil {
		return Question{}, err
	}
	text, err := set.Render(name+"-input", input)
	return Question{Name: name, Instructions: instructions, Input: text, Schema: set.Schema(name)}, err
}

var errInvalidAnswer = errors.New("no valid answer")

// ErrNoTools is in the chain of the error for a question that may have been refused for its tools.
var ErrNoTools = errors.New("its server refused a request with tools")

// RefusesTools reports whether a request that failed so is worth sending without its tools. Servers
// refuse them with any status, so this is every refusal that names them or that has no known cause.
func RefusesTools(err error) bool {
	problem, ok := errors.AsType[*job.Problem](err)
	if !ok || errors.Is(err, ErrContextFull) {
		return false
	}
	return problem.Kind == job.Lasting || strings.Contains(strings.ToLower(problem.Cause), "tool")
}

// Unavailable reports whether a call failed for an outage, the account or the day's budget,
// and so says nothing of what was asked.
func Unavailable(err error) bool {
	if over, ok := errors.AsType[*OverBudget](err); ok {
		return over.Setting == DayLimit
	}
	return job.KindOf(err) != job.Lasting && !errors.Is(err, errInvalidAnswer)
}
