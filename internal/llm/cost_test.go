package llm_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

func TestNestedBudgets(t *testing.T) {
	server := inOrder(model.Say("Hi.").Costing(job.Dollars(1)))
	client := llm.New(serve(t, server), threeTries())
	day, daily := budgeted(t.Context(), "limits.usd_per_day", job.Dollars(2.5))
	for _, want := range []llm.OverBudget{
		{Setting: "limits.usd_per_fix", Cap: job.Dollars(2), Spent: job.Dollars(2)},
		{Setting: "limits.usd_per_day", Cap: job.Dollars(2.5), Spent: job.Dollars(3)},
	} {
		fix, _ := budgeted(day, "limits.usd_per_fix", job.Dollars(2))
		var err error
		for i := 0; err == nil && i < 10; i++ {
			_, err = client.Respond(fix, hello())
		}
		if over, ok := errors.AsType[*llm.OverBudget](err); !ok || *over != want {
			t.Errorf("got %v, want %v", err, &want)
		}
	}
	if _, err := client.Compact(day, hello().Input); err == nil || daily.charges != 3 || len(server.Requests()) != 3 {
		t.Errorf("got %v after %d charges", err, daily.charges)
	}
}

func TestBudgetIsCheckedBeforeARetry(t *testing.T) {
	server := inOrder(model.Say("").Failed("oops").Costing(job.Dollars(3)))
	ctx, _ := budgeted(t.Context(), "limits.usd_per_fix", job.Dollars(2))
	_, err := llm.New(serve(t, server), threeTries()).Respond(ctx, hello())
	if _, over := errors.AsType[*llm.OverBudget](err); !over || len(server.Requests()) != 1 {
		t.Errorf("got %v after %d requests", err, len(server.Requests()))
	}
}

func TestACallThatBrokeOffIsChargedAndARefusedOneIsNot(t *testing.T) {
	for name, test := range map[string]struct {
		reply   model.Reply
		charges int
	}{
		"cut":     {model.Say("Hi.").Cut(), 3},
		"refused": {model.HTTPError(http.StatusServiceUnavailable, "overloaded"), 0},
	} {
		ctx, spending := budgeted(t.Context(), "limits.usd_per_day", job.Dollars(1))
		_, err := llm.New(serve(t, inOrder(test.reply)), threeTries()).Respond(ctx, hello())
		if job.KindOf(err) != job.Transient || spending.charges != test.charges || (spending.spent > 0) != (test.charges > 0) {
			t.Errorf("%s: got %v after %d charges of %d in all", name, err, spending.charges, spending.spent)
		}
	}
}

func TestCallIsChargedAfterItsContextHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx, spending := budgeted(progress.WithRecorder(ctx, func(progress.Event) { cancel() }), "limits.usd_per_day", 0)
	_, _ = llm.New(serve(t, inOrder(model.Say("Hi.").Costing(9))), threeTries()).Respond(ctx, hello())
	if ctx.Err() == nil || spending.spent != 9 {
		t.Errorf("counted %d", spending.spent)
	}
}

func TestBrokenLedgerFailsTheCallAndSparesTheOthers(t *testing.T) {
	day, daily := budgeted(t.Context(), "limits.usd_per_day", 0)
	daily.broken = &job.Problem{Kind: job.Transient, Cause: "the disk is full"}
	ctx, fix := budgeted(day, "limits.usd_per_fix", 0)
	_, err := llm.New(serve(t, inOrder(model.Say("Hi."))), threeTries()).Respond(ctx, hello())
	if !errors.Is(err, daily.broken) || fix.charges != 1 {
		t.Errorf("got %v after %d charges", err, fix.charges)
	}
}

func TestConfiguredPrices(t *testing.T) {
	const tokens = `"input_tokens":1000,"input_tokens_details":{"cached_tokens":400},"output_tokens":100`
	for name, test := range map[string]struct {
		usage  string
		prices llm.Prices
		want   job.Money
	}{
		"the reply wins":  {tokens + `,"cost_in_usd_ticks":5`, llm.Prices{Input: 2}, 5},
		"all three":       {tokens, llm.Prices{Input: 2, CachedInput: 0.5, Output: 6}, 600*20000 + 400*5000 + 100*60000},
		"no cached price": {tokens, llm.Prices{Input: 2, Output: 6}, 1000*20000 + 100*60000},
		"negative cost":   {tokens + `,"cost_in_usd_ticks":-5`, llm.Prices{Output: 1}, 100 * 10000},
		"a free model":    {tokens, llm.Prices{}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			grok := serve(t, &canned{status: 200, body: `data: {"type":"response.completed","response":{"usage":{` + test.usage + `}}}`})
			grok.Prices = &test.prices
			ctx, spending := budgeted(t.Context(), "limits.usd_per_fix", job.Dollars(1))
			if _, err := llm.New(grok, threeTries()).Respond(ctx, hello()); err != nil || spending.spent != test.want {
				t.Errorf("counted %d, want %d (%v)", spending.spent, test.want, err)
			}
		})
	}
}

func TestPriceListIsFetchedOnceButItsOutageIsNotRemembered(t *testing.T) {
	server := inOrder(model.Say("Hi.").WithoutCost())
	var fetches atomic.Int64
	grok := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && fetches.Add(1) <= 3 {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		server.ServeHTTP(w, r)
	}))
	grok.Name = "grok-3-mini"
	client := llm.New(grok, threeTries())
	ctx, spending := budgeted(t.Context(), "limits.usd_per_day", job.Dollars(5))
	_, err := client.Respond(ctx, hello())
	wantProblem(t, err, job.Transient, "HTTP 502")
	if paid := len(server.Requests()); paid != 1 {
		t.Fatalf("paid for %d calls", paid)
	}

	before := server.Spent()
	for _, tokens := range []int{10, 210_000} {
		input := []llm.Item{llm.User(strings.Repeat("word", tokens))}
		if reply, err := client.Respond(ctx, llm.Request{Input: input}); err != nil || reply.Usage.Model != "grok-4.3" {
			t.Fatalf("got %+v, %v", reply.Usage, err)
		}
	}
	if billed := server.Spent() - before; spending.spent != billed || fetches.Load() != 4 {
		t.Errorf("counted %d, billed %d, after %d fetches", spending.spent, billed, fetches.Load())
	}
}

func TestUnknownPricesAreAnErrorOnlyUnderACap(t *testing.T) {
	server := inOrder(model.Say("Hi.").WithoutCost())
	server.NoPriceList = true
	client := llm.New(serve(t, server), threeTries())
	var usage progress.Event
	ctx, _ := budgeted(progress.WithRecorder(t.Context(), func(event progress.Event) { usage = event }), "limits.usd_per_day", 0)
	if _, err := client.Respond(ctx, hello()); err != nil || !strings.Contains(usage.Text, "cost unknown") || usage.Usage.InputTokens == 0 {
		t.Errorf("got %v and %+v", err, usage)
	}
	ctx, _ = budgeted(ctx, "limits.usd_per_fix", job.Dollars(2))
	_, err := client.Respond(ctx, hello())
	wantProblem(t, err, job.Misconfigured, "limits.usd_per_fix cannot be kept")
	wantProblem(t, err, job.Misconfigured, "`prices:")
}

func TestMissingUsageIsEstimated(t *testing.T) {
	server := inOrder(model.Say("Hi.").WithoutUsage())
	input := []llm.Item{llm.User(strings.Repeat("word", 5000))}
	reply, err := llm.New(serve(t, server), threeTries()).Respond(t.Context(), llm.Request{Input: input})
	if ratio := float64(reply.Usage.Cost) / float64(server.Spent()); err != nil || ratio < 0.9 || ratio > 1.1 {
		t.Errorf("estimated %d, billed %d (%v)", reply.Usage.Cost, server.Spent(), err)
	}
}

func TestACostInDollarsIsRead(t *testing.T) {
	server := &canned{status: 200, body: `data: {"type":"response.completed","response":{"status":"completed","output":[],"usage":{"cost":0.25}}}` + "\n\n"}
	reply, err := llm.New(serve(t, server), threeTries()).Respond(t.Context(), hello())
	if err != nil || reply.Usage.Cost != job.Dollars(0.25) {
		t.Errorf("got %+v, %v", reply.Usage, err)
	}
}
