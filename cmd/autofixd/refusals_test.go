package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestErrorsWhoseContentIsRefusedAreSetAside(t *testing.T) {
	t.Parallel()
	for name, refusal := range map[string]model.Reply{
		"in known words": model.ContentRefused(), "in others": model.HTTPError(http.StatusForbidden, `{"error":"No."}`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			for _, bug := range []string{"one", "two", "three"} {
				w.addBug(bug, sentry.Issue{Event: bugEvent(bug, " for a-rude-word"), Users: 9})
			}
			w.addBug("total", sentry.Issue{})
			w.setScript(script{triage: func(request model.Request) model.Reply {
				if strings.Contains(request.Task, "a-rude-word") {
					return refusal
				}
				return chooseFirst(request)
			}})
			summary := w.exec("run").stdout
			expect.Text(t, summary, "Ready    SHOP-4", "for its content")
			expect.NoText(t, summary, "may not use")
		})
	}
}

func TestARefusalInUnknownWordsLosesNoWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: model.Sequence(writeTest("total").And(writeFix("total")),
		model.HTTPError(http.StatusBadRequest, `{"error":"Too much of it."}`))})
	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-1 draft model_incomplete").Summary, "Too much of it")
}

func TestARefusalThatIsNotTheErrorsOwnDoesNotSettleIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{triage: always(model.ContentRefused()), fix: always(model.ContentRefused())})
	expect.Text(t, w.exec("run").wantCode(exitFailed).stdout, "whether the account is suspended")

	w.setScript(script{fix: model.Sequence(model.Shell("ls"), model.HTTPError(http.StatusBadRequest, `{"error":"No tools."}`))})
	wantOutcomes(t, w.runExiting(exitFailed), "SHOP-1 failed error")
	w.wantOpened(opened{})
}

func TestANightInChatCompletions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("", "model: {fix: {name: gpt-x, dialect: chat, prices: {input: 3, output: 15}}, "+
		"triage: {name: gpt-y, dialect: chat, prices: {input: 3, output: 15}}}")
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "/responses") {
			t.Errorf("%s was called", r.URL.Path)
		}
		next.ServeHTTP(rw, r)
	})
	w.setScript(script{fix: model.Sequence(
		model.Function("shell", "{oops").And(model.Function("shell", `{"command":"cat lib/total.sh"}`), model.Say("Let me look.")),
		writeTest("total").And(writeFix("total")), model.Say("It said the wrong word."))})

	expect.Equal(t, "the cost", wantOutcomes(t, w.run(), "SHOP-1 ready").CostUSD, w.model.Spent().USD())
	expect.Text(t, fmt.Sprint(w.requests("")[1].Outputs), "Nothing ran.", "total() { echo wrong; }")
}

func TestAServerThatDropsInputOrRefusesIncludeIsFoundOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	drops, refused := true, 0
	w.configure("", "model: {fix: {name: gpt-x, prices: {input: 3, output: 15}}}")
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		body := must.Get(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case !bytes.Contains(body, []byte(`"gpt-x"`)):
		case bytes.Contains(body, []byte(`"include"`)):
			refused++
			http.Error(rw, `{"error":{"message":"That is not supported with this model."}}`, http.StatusBadRequest)
			return
		case drops:
			_, _ = io.WriteString(rw, `data: {"type":"response.done","response":{"usage":{"input_tokens":100}}}`+"\n\n")
			return
		}
		next.ServeHTTP(rw, r)
	})
	w.setScript(script{fix: rounds(writeTest("total").And(writeFix("total")))})
	expect.Text(t, w.exec("run").wantCode(exitFailed).stdout, "too small for the task", "has dropped input: it read 100 tokens")
	w.wantOpened(opened{})

	drops, refused = false, 0
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Equal(t, "refusals, for the fixer and the review", refused, 2)
}

func TestARedPipelineWithNoJobIsExplainedOnce(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.gitlab.SetAccess(gitlab.Access{Role: gitlab.Developer, Scopes: []string{"api"}, FineGrained: true})
	must.Do(w.gitlab.AddPipeline(shopPath, fixBranch, "failed"))
	expect.Text(t, w.run().Summary, "no job of its own failed")
	expect.Text(t, w.onlyReply(), "verified its identity")
	w.wantQuietRun()
}
