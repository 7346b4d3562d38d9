package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const writeOutside = `"kind": "edit", "title": "Edit it", "rawInput": {"file_path": "../other"}`

func finishes(*fake, int) string { return "end_turn" }

func TestATurnBecomesEvents(t *testing.T) {
	b := newBench(t, func(agent *fake, _ int) string {
		agent.update("agent_thought_chunk", `"content": {"type": "text", "text": "Hm."}`)
		agent.say("Let me ")
		agent.say("look.")
		agent.update("plan", `"entries": [{"content": "Look", "priority": "high", "status": "in_progress"}]`)
		agent.update("tool_call", fmt.Sprintf(`"toolCallId": "1", "title": "read", "rawInput": {"target_file": "%s/a.py"}`, agent.place.Dir))
		agent.update("tool_call_update", `"toolCallId": "1", "kind": "read", "status": "completed"`)
		agent.update("tool_call", `"toolCallId": "2", "title": "edit", "kind": "edit", "status": "completed", `+
			`"content": [{"type": "diff", "path": "a.py", "oldText": "a - b", "newText": "a + b"}]`)
		agent.update("tool_call", `"toolCallId": "3", "title": "bash", "kind": "execute", "status": "in_progress", "rawInput": {"command": ["sh", "-c", "make"]}`)
		for range 2 {
			agent.update("tool_call_update", `"toolCallId": "3", "status": "completed", "rawOutput": {"exit_code": 2}, `+
				`"content": [{"type": "content", "content": {"type": "text", "text": "`+strings.Repeat("#", 40<<10)+`"}}]`)
		}
		agent.say("Done.")
		return "end_turn"
	})
	ending, err := b.open(t.Context())("task")
	events := b.joined(&b.events)
	if err != nil || ending != (job.Ending{Account: "Done."}) || strings.Count(events, "#") > outputLimit {
		t.Errorf("got %+v, %v and %d bytes of output", ending, err, strings.Count(events, "#"))
	}
	expect.Text(t, events, "reasoning: Hm.\nmessage: Let me look.\nnote: The plan:\n- Look (in progress)\nread: a.py\n"+
		"edit: Edited a.py.\n--- a/a.py\n+++ b/a.py\n@@ -1,1 +1,1 @@\n-a - b\n+a + b\ncommand: make\noutput: ###",
		"#\n[exit 2]\nmessage: Done.\nnote: Grok Build has finished.")
}

func TestAnAgentIsToldTheRulesNotesAndSkills(t *testing.T) {
	b := newBench(t, finishes)
	must.Do(os.MkdirAll(b.place.Dir+"/skills/db", 0o755))
	must.Do(os.WriteFile(b.place.Dir+"/skills/db/SKILL.md", []byte("---\ndescription: How to migrate.\n---\n"), 0o644))
	must.Do(os.WriteFile(b.place.Dir+"/AGENTS.md", []byte("Use tabs."), 0o644))
	must.Get(b.open(t.Context())("the-task"))
	expect.Text(t, b.joined(&b.events), "read: AGENTS.md")
	expect.Text(t, b.joined(&b.heard), "You fix one bug", `must decide.\n\nWrite only in`,
		"`git stash pop`.\\n\\nIf one of the skills",
		`first.\n- skills/db/SKILL.md: How to migrate.\n\nThe maintainers' notes`, "Use tabs.")
}

func TestEndingsAreToldApart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		refused, speaks bool
		reason, want    string
	}{
		{false, false, "cancelled", "agent_cancelled Grok Build cancelled its turn by itself"},
		{true, false, "cancelled", `tool_refused Grok Build stopped after autofixd refused "Edit it"`},
		{true, false, "end_turn", "tool_refused"},
		{true, true, "end_turn", "<nil> <nil>"},
		{false, true, "max_tokens", "model_incomplete Grok Build left its work incomplete"},
		{false, true, "max_turn_requests", "model_incomplete"},
		{false, true, "refusal", "model_incomplete"},
		{false, true, "bored", "protocol error with Grok Build"},
	} {
		ending, err := newBench(t, func(agent *fake, _ int) string {
			if c.refused {
				agent.ask(writeOutside)
			}
			if c.speaks {
				agent.say("Done.")
			}
			return c.reason
		}).open(t.Context())("task")
		expect.Text(t, fmt.Sprint(ending.Limit, err), c.want)
	}
}

func TestStopAndTimeoutCancelBeforeTheyKill(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	stopped := errors.New("stopped by a person")
	defer stop(nil)
	for _, timeout := range []time.Duration{time.Second, 0} {
		b := newBench(t, func(agent *fake, _ int) string {
			if timeout == 0 {
				stop(stopped)
			}
			<-agent.cancelled
			agent.say("The late question was " + agent.ask(`"title": "late"`))
			return "cancelled"
		})
		b.settings.Timeout = timeout
		ending, err := b.open(ctx)("task")
		if timeout == 0 && !errors.Is(err, stopped) || timeout > 0 && (err != nil || ending.Limit.Code != job.TimeLimit) {
			t.Errorf("got %+v, %v", ending, err)
		}
		expect.Text(t, ending.Account, "was cancelled")
		expect.Text(t, b.joined(&b.heard), "session/cancel {\"sessionId\":\"s\"}\n \nstop")
	}
}

func TestPermissions(t *testing.T) {
	b := newBench(t, func(agent *fake, _ int) string {
		for call, want := range map[string]string{
			`"kind": "edit", "locations": [{"path": "` + agent.place.Dir + `/a"}]`:    "once",
			`"kind": "edit", "rawInput": {"filepath": "` + agent.place.Temp + `/a"}`:  "once",
			`"kind": "read", "locations": [{"path": "/usr/include/stdio.h"}]`:         "once",
			`"kind": "edit", "locations": [{"path": "` + agent.place.Dir + `-2/a"}]`:  "no",
			`"kind": "delete", "rawInput": {"path": "~/.profile"}`:                    "no",
			`"kind": "move", "locations": [{"path": "a"}, {"path": "sub/../../b"}]`:   "no",
			`"kind": "execute", "rawInput": {"command": "make test"}`:                 "once",
			`"kind": "execute", "rawInput": {"command": "slowly approved"}`:           "once",
			`"kind": "execute", "rawInput": {"command": "make test; make something"}`: "no",
			`"kind": "other", "rawInput": {"command": "watch"}`:                       "no",
			`"kind": "execute", "title": "make test"`:                                 "no",
		} {
			if got := agent.ask(call); got != want {
				t.Errorf("%s was answered %s", call, got)
			}
		}
		agent.say("Done.")
		return "end_turn"
	})
	b.settings.AskFirst, b.settings.Commands.Test, b.settings.Timeout = true, "make test", 2*time.Second
	t.Parallel()
	ending, err := b.open(progress.WithAsker(t.Context(), func(_ context.Context, command string) progress.Decision {
		if command != "slowly approved" {
			return progress.Denied
		}
		time.Sleep(b.settings.Timeout)
		return progress.Approved
	}))("task")
	if err != nil || ending.Limit != nil {
		t.Errorf("the wait for a person ended the work: %v, %v", ending.Limit, err)
	}
	expect.Text(t, b.joined(&b.events), "note: Allowed once: make test", "warning: Refused, because a person denied it: watch")
}

func TestARepairContinuesTheConversation(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change        func(*bench)
		starts, tasks int
		loads         bool
	}{
		"loaded":       {func(*bench) {}, 2, 1, true},
		"kept running": {func(b *bench) { b.results["initialize"] = `{"protocolVersion": 1}` }, 1, 1, false},
		"lost":         {func(b *bench) { delete(b.results, "session/load") }, 2, 2, true},
	} {
		b := newBench(t, func(agent *fake, n int) string { agent.say(fmt.Sprint("round ", n)); return "end_turn" })
		c.change(b)
		prompt := b.open(t.Context())
		must.Get(prompt("the-task"))
		ending, heard := must.Get(prompt("the-repair")), b.joined(&b.heard)
		if ending.Account != "round 2" || len(b.commands) != c.starts || strings.Count(heard, "the-task") != c.tasks ||
			strings.Contains(heard, "session/load") != c.loads || strings.Contains(heard, "authenticate") {
			t.Errorf("%s: %+v after %d starts and\n%s", name, ending, len(b.commands), heard)
		}
	}
}

func TestNoPromptForAnotherModelOrProtocol(t *testing.T) {
	t.Parallel()
	options := func(model string) string {
		return `{"sessionId": "s", "configOptions": [{"id": "m", "name": "", "category": "model", "type": "select", "currentValue": "` + model + `", "options": []}]}`
	}
	for _, c := range []struct{ asked, version, switched, want string }{
		{"grok-4.7", "1", "grok-4.6", `would use the model "grok-4.6" in place of "grok-4.7"`},
		{"grok-4.7", "2", "grok-4.7", "it speaks version 2"},
		{"grok-4.7", "1", "grok-4.7", "<nil>"},
		{"default", "1", "grok-4.6", "<nil>"},
	} {
		b := newBench(t, finishes)
		b.settings.Model.Name, b.results["initialize"] = c.asked, `{"protocolVersion": `+c.version+`}`
		b.results["session/new"], b.results["session/set_config_option"] = options("grok-4.6"), options(c.switched)
		_, err := b.open(t.Context())("task")
		if expect.Text(t, fmt.Sprint(err), c.want); strings.Contains(b.joined(&b.heard), "session/prompt") != (err == nil) {
			t.Errorf("%+v: the agent heard\n%s", c, b.joined(&b.heard))
		}
	}
}

type ledger struct{ spent job.Money }

func (l *ledger) Spent(context.Context) (job.Money, error) { return l.spent, nil }

func (l *ledger) Add(_ context.Context, usage job.Usage) error {
	l.spent += usage.Cost
	return nil
}

func TestAnAgentsReportCountsWhereItIsHigher(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"model": "claude-sonnet-4-6", "usage": {"input_tokens": 100000}}`)
	}))
	defer server.Close()
	for want, amounts := range map[string][]string{"$0.75 <nil>": {"0.25", "0.75"}, "$0.30 <nil>": nil} {
		b := newBench(t, func(agent *fake, _ int) string {
			request := must.Get(http.NewRequest(http.MethodPost, agent.variable("ANTHROPIC_BASE_URL")+"/v1/messages", strings.NewReader("{}")))
			request.Header.Set("X-Api-Key", agent.variable("ANTHROPIC_API_KEY"))
			reply, err := http.DefaultClient.Do(request)
			must.Do(err)
			must.Do(reply.Body.Close())
			for _, amount := range amounts {
				agent.update("usage_update", `"used": 1, "size": 9, "cost": {"currency": "USD", "amount": `+amount+`}`)
			}
			return "end_turn"
		})
		b.settings.Agent, b.settings.Model.URL = "claude", server.URL
		b.install(b.env["PATH"] + "/claude-agent-acp")
		spent := new(ledger)
		_, err := b.open(llm.WithBudget(t.Context(), llm.Budget{Cap: job.Dollars(2), Ledger: spent}))("task")
		expect.Text(t, fmt.Sprintf("%s %v", spent.spent, err), want)
	}
}

func TestAFailedCallAfterEarlierWordsIsNoFinish(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":"cannot read that"}`, http.StatusBadRequest)
	}))
	defer server.Close()
	b := newBench(t, func(agent *fake, _ int) string {
		agent.say("Let me look.")
		agent.update("tool_call", `"toolCallId": "1", "title": "read", "kind": "read", "status": "completed"`)
		request := must.Get(http.NewRequest(http.MethodPost, agent.variable("GROK_XAI_API_BASE_URL")+"/responses", strings.NewReader("{}")))
		request.Header.Set("Authorization", "Bearer "+agent.variable("XAI_API_KEY"))
		reply, err := http.DefaultClient.Do(request)
		must.Do(err)
		must.Do(reply.Body.Close())
		return "end_turn"
	})
	b.settings.Model.URL = server.URL
	_, err := b.open(t.Context())("task")
	expect.Text(t, fmt.Sprint(err), "cannot read that")
}

// variable reads the environment of the first process.
func (b *bench) variable(name string) string {
	for _, entry := range b.commands[0].Env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
