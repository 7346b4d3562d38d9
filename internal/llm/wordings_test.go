package llm

import (
	"errors"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestEachServersWordsAreKnown(t *testing.T) {
	client := New(Model{Name: "m"}, Options{})
	for words, want := range map[string]error{
		"This endpoint's maximum context length is 8192 tokens":    ErrContextFull,
		"The engine prompt length 9000 exceeds the max_model_len":  ErrContextFull,
		"request (900 tokens) exceeds the available context size":  ErrContextFull,
		"prompt is too long: 210000 tokens > 200000 maximum":       ErrContextFull,
		"Content violates usage guidelines.":                       ErrContent,
		"Invalid prompt: your prompt was flagged as a possible...": ErrContent,
	} {
		if err := client.explain(failure{status: 403, message: words}); !errors.Is(err, want) || job.KindOf(err) != job.Lasting {
			t.Errorf("%s: %v", words, err)
		}
	}
	expect.Problem(t, client.explain(failure{status: 403, message: "Your team doesn't have any credits or licenses yet."}),
		job.Refused, "no credit left")
}

func TestAStreamMayEndInOtherWays(t *testing.T) {
	for events, gathered := range map[string]turn{
		`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}}
		{"type":"response.done","response":{"status":"completed"}}`: &responsesTurn{},
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"f","arguments":"{"}}]}}]}
		{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"finish_reason":"stop"}]}`: &chatTurn{},
	} {
		stream := "data: " + strings.ReplaceAll(events, "\n\t\t", "\n\ndata: ")
		calls := must.Get(must.Get(readStream(strings.NewReader(stream), gathered)).reply(job.Usage{})).Calls
		if len(calls) != 1 || calls[0].ID == "" || calls[0].Name+calls[0].Arguments != "f{}" {
			t.Errorf("%s gave %+v", events, calls)
		}
	}
	_, err := readStream(strings.NewReader(`data: {"choices":[{"delta":{"content":"Half a"}}]}`+"\n\n"), &chatTurn{})
	expect.Problem(t, err, job.Transient, "ended before the reply was complete")
}
