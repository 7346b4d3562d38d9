package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// plainServer serves a script as a server with only messages and functions
// would: it has no key, price list, shell or compaction, and states no cost.
func (w *world) plainServer(script model.Script) (*model.Server, string) {
	server := model.New(modelKey, func(request model.Request) model.Reply { return script(request).WithoutCost() })
	return server, w.serve(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		body := must.Get(io.ReadAll(r.Body))
		switch {
		case r.Header.Get("Authorization") != "":
			w.t.Error("a server that takes no key was sent one")
		case r.URL.Path != "/v1/responses":
			http.NotFound(rw, r)
		case bytes.Contains(body, []byte(`"type":"shell`)) || bytes.Contains(body, []byte(`"effort"`)):
			http.Error(rw, `{"error":"not supported"}`, http.StatusBadRequest)
		default:
			r.Body = io.NopCloser(bytes.NewReader(body))
			r.Header.Set("Authorization", "Bearer "+modelKey)
			server.ServeHTTP(rw, r)
		}
	}))
}

func TestAPlainServerFixesAndReviewsWhileAnotherTriages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	shell := func(command string) model.Reply {
		return model.Function("shell", fmt.Sprintf(`{"command":%q}`, command))
	}
	turns := []model.Reply{
		shell("cat lib/total.sh; exit 3").And(model.Function("shell", "{oops"), shell("git push")),
		shell("seq 3000"),
		writeTest("total"),
		writeFix("total"),
		model.Say("It said the wrong word."),
	}
	next := 0
	server, address := w.plainServer(func(request model.Request) model.Reply {
		if request.SchemaName == "review" {
			return model.Review("fixes_cause", "It returns the right word.")
		}
		if strings.Contains(string(request.Items[len(request.Items)-1]), "about to be shortened") {
			return model.Say("I have read it, and lib/total.sh is left.")
		}
		next++
		return turns[min(next, len(turns))-1]
	})
	w.configure("limits: {compact_at: 4000}", fmt.Sprintf("model: {fix: {name: grok-4.7, dialect: plain, url: %q, key_env: none, prices: {input: 1, output: 2}}}", address+"/v1"))

	run := wantOutcomes(t, w.run(), "SHOP-1 ready")

	requests := server.Requests()
	expect.Text(t, requests[0].Instructions, "skills/shop/SKILL.md", "How the shop works.")
	expect.Text(t, string(requests[1].Body), `total() { echo wrong; }\n[exit 3]`, "Nothing ran.", "git")
	var afterCompaction string
	for _, request := range requests {
		if afterCompaction == "" && strings.Contains(string(request.Body), "has been shortened") {
			afterCompaction = string(request.Body)
		}
	}
	expect.Text(t, afterCompaction, "You fix one bug", "lib/total.sh is left", "total is wrong")
	expect.NoText(t, afterCompaction, "Nothing ran.")
	expect.Text(t, requests[len(requests)-1].Instructions, `"hides_symptom"`)
	expect.Equal(t, "calls to the other server", len(w.model.Requests()), 2)
	expect.Equal(t, "the fixer's calls were priced", run.CostUSD > w.model.Spent().USD(), true)
}
