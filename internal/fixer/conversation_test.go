package fixer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

func TestFixAndRepairShareOneGrowingConversation(t *testing.T) {
	b := scripted(t,
		model.WriteFile("cart.txt", "a < b").And(model.Shell("cat cart.txt", "echo oops >&2; exit 3")).Thinking("Look first."),
		model.Say("Fixed."),
		model.EditFile("cart.txt", "<", "<="))
	conversation := b.open()
	if ending := b.prompt(conversation, task); ending != (job.Ending{Account: "Fixed.", Turns: 2}) {
		t.Errorf("got %+v", ending)
	}
	if want := []model.Output{{Stdout: "Wrote cart.txt."}, {Stdout: "a < b"}, {Stderr: "oops\n", ExitCode: 3}}; !slices.Equal(b.lastRequest().Outputs, want) {
		t.Errorf("outputs: %+v", b.lastRequest().Outputs)
	}
	var kinds []progress.Kind
	for _, event := range b.events {
		kinds = append(kinds, event.Kind)
	}
	if got := fmt.Sprint(kinds); got != "[prompt prompt usage reasoning edit command output read command output diff usage message]" {
		t.Errorf("recorded %s", got)
	}

	if ending := b.prompt(conversation, "Lint fails."); ending != (job.Ending{Account: "Done.", Turns: 4}) {
		t.Errorf("got %+v", ending)
	}
	b.wantFile("cart.txt", "a <= b")
	requests := b.server.Requests()
	for i, request := range requests[1:] {
		// The input is a body's last field, so all but the closing brackets must recur.
		if !bytes.HasPrefix(request.Body, bytes.TrimSuffix(requests[i].Body, []byte("]}"))) || request.CacheKey == "" {
			t.Errorf("request %d does not extend the one before it:\n%s", i+2, request.Body)
		}
	}
	if last := b.lastRequest(); last.Round != 2 || !slices.Equal(last.Tools, []string{"shell", "write_file", "edit_file"}) {
		t.Errorf("round %d with tools %v", last.Round, last.Tools)
	}
}

func TestCallsOfABrokenTurnNeverRun(t *testing.T) {
	var tries atomic.Int64
	b := newBench(t, func(model.Request) model.Reply {
		if tries.Add(1) == 1 {
			return model.Shell("echo lost").Cut()
		}
		return model.Say("Done.")
	})
	if ending := b.fix(); ending.Turns != 1 || len(b.ran) != 0 {
		t.Errorf("got %+v and ran %v", ending, b.ran)
	}
}

func TestTurnsAreATotal(t *testing.T) {
	b := scripted(t, model.Say("Fixed."), model.WriteFile("a", "last words"))
	b.settings.Turns = 2
	conversation := b.open()
	b.prompt(conversation, task)
	for range 2 {
		ending := b.prompt(conversation, "Lint fails.")
		wantLimit(t, ending, job.TurnLimit, 2)
		wantPhrases(t, ending.Account, "Fixed.")
	}
	b.wantFile("a", "last words")
}

type ledger struct{ spent job.Money }

func (l *ledger) Spent(context.Context) (job.Money, error) { return l.spent, nil }

func (l *ledger) Add(_ context.Context, usage job.Usage) error { l.spent += usage.Cost; return nil }

func TestLimitsKeepTheWork(t *testing.T) {
	for name, test := range map[string]struct {
		second model.Reply
		code   job.ReasonCode
		turns  int
	}{
		"money":      {model.Shell("true").Costing(job.Dollars(2)), job.CostLimit, 2},
		"overflow":   {model.ContextFull(), job.ContextLimit, 1},
		"long input": {model.Say("").Incomplete("max_prompt_tokens"), job.ContextLimit, 2},
		"incomplete": {model.WriteFile("a", "half").Incomplete("max_output_tokens"), job.ModelIncomplete, 2},
	} {
		t.Run(name, func(t *testing.T) {
			b := scripted(t, model.WriteFile("a", "kept"), test.second)
			b.ctx = llm.WithBudget(b.ctx, llm.Budget{Setting: "limits.usd_per_fix", Cap: job.Dollars(2), Ledger: &ledger{}})
			wantLimit(t, b.fix(), test.code, test.turns)
			b.wantFile("a", "kept")
		})
	}
}

func TestTimeLimitEndsAModelCallOrACommand(t *testing.T) {
	for _, turn := range []model.Reply{model.Hang(), model.Shell("exec sleep 600", "echo late").And(model.WriteFile("a", "late"))} {
		b := scripted(t, turn)
		b.settings.Timeout = 300 * time.Millisecond
		b.write("a", "early")
		conversation := b.open()
		ending := b.prompt(conversation, task)
		wantLimit(t, ending, job.TimeLimit, min(ending.Turns, 1))
		wantLimit(t, b.prompt(conversation, "Lint fails."), job.TimeLimit, ending.Turns)
		if len(b.ran) > 1 || len(b.server.Requests()) > 1 {
			t.Errorf("went on after the limit: ran %v", b.ran)
		}
		b.wantFile("a", "early")
	}
}

func TestFailuresComeWithTheEndingSoFar(t *testing.T) {
	b := scripted(t, model.Say("Looking.").And(model.Shell("true")), model.OutOfCredit())
	if ending, err := b.open().Prompt(b.ctx, task); job.KindOf(err) != job.Refused || ending != (job.Ending{Account: "Looking.", Turns: 1}) {
		t.Errorf("no credit: got %+v, %v", ending, err)
	}

	stop := errors.New("stop")
	b = scripted(t, model.Shell("one", "two"))
	b.settings.Timeout = time.Hour
	ctx, cancel := context.WithCancelCause(b.ctx)
	b.fakeRun = func(context.Context) (job.Output, error) { cancel(stop); return job.Output{}, context.Canceled }
	if ending, err := b.open().Prompt(ctx, task); !errors.Is(err, stop) || ending != (job.Ending{Turns: 1}) {
		t.Errorf("cancelled: got %+v, %v", ending, err)
	}
}

func TestBrokenSandboxLeavesNoOpenCall(t *testing.T) {
	broken := errors.New("the sandbox is gone")
	b := scripted(t, model.Shell("one", "two").And(model.Shell("three"), model.WriteFile("a", "b")))
	b.fakeRun = func(context.Context) (job.Output, error) { return job.Output{}, broken }
	conversation := b.open()
	if _, err := conversation.Prompt(b.ctx, task); !errors.Is(err, broken) || len(b.ran) != 1 {
		t.Fatalf("got %v and ran %v", err, b.ran)
	}
	if ending := b.prompt(conversation, "Go on."); ending.Account != "Done." {
		t.Errorf("got %+v", ending)
	}
}

func TestRepeating(t *testing.T) {
	same, other := model.Shell("echo same"), model.Shell("echo other")
	timed := model.Shell("echo . >>log; echo FAIL $(wc -l <log)ms")
	missing, write := model.EditFile("a", "x", "y"), model.WriteFile("a", "b")
	for name, test := range map[string]struct {
		turns   []model.Reply
		told    int
		stopped bool
	}{
		"a command":           {[]model.Reply{same, same, same}, 1, true},
		"but for its timing":  {[]model.Reply{timed, timed, timed}, 1, true},
		"in a circle":         {[]model.Reply{same, other, same, other}, 1, true},
		"a failing edit":      {[]model.Reply{missing, missing, missing}, 1, true},
		"an idle write":       {[]model.Reply{write, write, write, write}, 1, true},
		"heeds the warning":   {[]model.Reply{same, same, other}, 1, false},
		"within one turn":     {[]model.Reply{same.And(same, same)}, 0, false},
		"with edits between":  {[]model.Reply{same, write, same, model.EditFile("a", "b", "c"), same}, 0, false},
		"with another result": {slices.Repeat([]model.Reply{model.Shell("echo . >>log; cat log")}, 4), 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := scripted(t, test.turns...)
			if ending := b.fix(); test.stopped {
				wantLimit(t, ending, job.Repeating, len(test.turns))
			} else if ending.Limit != nil {
				t.Errorf("stopped: %+v", ending.Limit)
			}
			if told := strings.Count(strings.Join(b.lastRequest().Users, ""), "you will be stopped"); told != test.told {
				t.Errorf("told %d times", told)
			}
		})
	}
}
