package llm_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/standin/model"
)

func TestTurnGoesBackUnchanged(t *testing.T) {
	server := inOrder(
		model.Say("Looking.").Thinking("Hm.").And(model.ShellWithin(500, 4096, "ls", "sleep 9"), model.WriteFile("a", "b")),
		model.Say("Done."))
	client := llm.New(serve(t, server), threeTries())
	request := hello()
	reply, err := client.Respond(t.Context(), request)
	if err != nil || reply.Text != "Looking." || reply.Reasoning != "Hm." || len(reply.Calls) != 2 {
		t.Fatalf("got %+v, %v", reply, err)
	}
	if shell := reply.Calls[0].Shell; shell.TimeoutMS != 500 || !slices.Equal(shell.Commands, []string{"ls", "sleep 9"}) {
		t.Errorf("shell call: %+v", shell)
	}

	request.Input = slices.Concat(request.Input, reply.Items, []llm.Item{
		reply.Calls[0].ShellOutput([]job.Output{{Stdout: "a"}, {TimedOut: true}}),
		reply.Calls[1].FunctionOutput("Wrote a."),
	})
	if _, err := client.Respond(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	second := server.Requests()[1]
	if want := []model.Output{{Stdout: "a"}, {TimedOut: true}, {Stdout: "Wrote a."}}; !slices.Equal(second.Outputs, want) {
		t.Errorf("outputs: %+v", second.Outputs)
	}
	for _, want := range []string{`"store":false`, `"reasoning.encrypted_content"`, `"max_output_length":4096,"output"`, string(reply.Items[0])} {
		if !bytes.Contains(second.Body, []byte(want)) {
			t.Errorf("%s is not in %s", want, second.Body)
		}
	}
}

func TestEffortIsSentOnlyWhenSet(t *testing.T) {
	server := inOrder(model.Say("Hi."))
	grok := serve(t, server)
	for i, effort := range []string{"", "medium"} {
		grok.Effort = effort
		if _, err := llm.New(grok, threeTries()).Respond(t.Context(), hello()); err != nil {
			t.Fatal(err)
		}
		if sent := server.Requests()[i]; sent.Effort != effort || bytes.Contains(sent.Body, []byte(`"reasoning":`)) != (effort != "") {
			t.Errorf("effort %q: sent %s", effort, sent.Body)
		}
	}
}

func TestBrokenTurnIsTriedAgainWithoutItsCalls(t *testing.T) {
	lost := model.Shell("lost")
	for name, fault := range map[string]model.Reply{
		"cut": lost.Cut(), "failed": lost.Failed("Internal error"), "error event": lost.Interrupted("Internal error"),
		"503": model.HTTPError(503, "busy"), "429": model.HTTPError(429, `{"error":"slow down"}`),
	} {
		t.Run(name, func(t *testing.T) {
			server := inOrder(fault, model.Say("Fine."))
			ctx, spending := budgeted(t.Context(), "limits.usd_per_fix", 0)
			reply, err := llm.New(serve(t, server), threeTries()).Respond(ctx, hello())
			if err != nil || reply.Text != "Fine." || len(reply.Calls) != 0 {
				t.Fatalf("got %+v, %v", reply, err)
			}
			if estimated := name == "cut" || name == "error event"; spending.spent < server.Spent() || (spending.spent > server.Spent()) != estimated {
				t.Errorf("counted %d, billed %d", spending.spent, server.Spent())
			}
		})
	}
}

func TestIncompleteTurnIsCountedAndHasNoCalls(t *testing.T) {
	ctx, spending := budgeted(t.Context(), "limits.usd_per_fix", 0)
	server := inOrder(model.Shell("half").Incomplete("max_time_limit").Costing(77))
	reply, err := llm.New(serve(t, server), threeTries()).Respond(ctx, hello())
	if err != nil || reply.Incomplete != "max_time_limit" || reply.Calls != nil || spending.spent != 77 {
		t.Fatalf("got %+v, %v, spent %d", reply, err, spending.spent)
	}
}

func TestUnknownItemsSurvive(t *testing.T) {
	const item = `{"type":"novelty","content":7,"action":"<x>"}`
	server := &canned{status: 200, body: `data: {"type":"response.completed","response":{"output":[` + item +
		`,{"type":"message","content":[{"type":"refusal","refusal":"No."}]}],"usage":{"cost_in_usd_ticks":1}}}`}
	reply, err := llm.New(serve(t, server), threeTries()).Respond(t.Context(), hello())
	if err != nil || string(reply.Items[0]) != item || reply.Text != "No." {
		t.Fatalf("got %+v, %v", reply, err)
	}
}

func TestTimeouts(t *testing.T) {
	grok := serve(t, inOrder(model.Hang()))
	_, err := llm.New(grok, llm.Options{Idle: 30 * time.Millisecond}).Respond(t.Context(), hello())
	wantProblem(t, err, job.Transient, "sent nothing for 30ms")
	_, err = llm.New(grok, llm.Options{Timeout: 30 * time.Millisecond}).Respond(t.Context(), hello())
	wantProblem(t, err, job.Transient, "within 30ms")
	err = llm.New(grok, llm.Options{Timeout: 30 * time.Millisecond}).Ask(t.Context(), question(), new(choice))
	wantProblem(t, err, job.Transient, "within 30ms")
}

func TestKeepalivesHoldAStreamOpen(t *testing.T) {
	const idle = 1500 * time.Millisecond
	slow := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for start := time.Now(); time.Since(start) < idle*4/3; time.Sleep(10 * time.Millisecond) {
			_, _ = io.WriteString(w, ": keepalive\n\n")
			_ = http.NewResponseController(w).Flush()
		}
		_, _ = io.WriteString(w, `data: {"type":"response.completed","response":{"usage":{"cost_in_usd_ticks":1}}}`+"\n\n")
	})
	if _, err := llm.New(serve(t, slow), llm.Options{Idle: idle}).Respond(t.Context(), hello()); err != nil {
		t.Fatal(err)
	}
}

func TestCancellingEndsACallWithItsCause(t *testing.T) {
	stop := errors.New("stop")
	ctx, cancel := context.WithCancelCause(t.Context())
	server := model.New(key, func(model.Request) model.Reply { cancel(stop); return model.Hang() })
	if _, err := llm.New(serve(t, server), threeTries()).Respond(ctx, hello()); !errors.Is(err, stop) {
		t.Fatalf("got %v", err)
	}
}

func TestCompactionIsPricedAndCanBeContinued(t *testing.T) {
	server := inOrder(model.Say("Hi."))
	grok := serve(t, server)
	grok.Effort = "medium"
	client := llm.New(grok, threeTries())
	ctx, spending := budgeted(t.Context(), "limits.usd_per_fix", job.Dollars(1))
	items, err := client.Compact(ctx, []llm.Item{llm.User(strings.Repeat("long ", 1000))})
	if err != nil || spending.spent == 0 || spending.spent != server.Spent() {
		t.Fatalf("got %v; counted %d, billed %d", err, spending.spent, server.Spent())
	}
	if _, err := client.Respond(ctx, llm.Request{Input: items}); err != nil || !server.Requests()[1].Compacted {
		t.Fatalf("cannot go on: %v", err)
	}

	_, err = llm.New(serve(t, &canned{status: 404}), threeTries()).Compact(ctx, items)
	wantProblem(t, err, job.Lasting, "limits.compact_at")
	_, err = llm.New(serve(t, &canned{status: 200, body: `{"output":[]}`}), threeTries()).Compact(t.Context(), items)
	wantProblem(t, err, job.Transient, "compaction is empty")
}
