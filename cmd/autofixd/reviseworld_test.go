package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const fixBranch = "autofix/SHOP-1"

// newReviewedWorld has one Ready merge request, and a fixer that adds a line when asked to revise it.
func newReviewedWorld(t *testing.T, top, project string) *world {
	w := newWorld(t)
	w.configure(top, project)
	w.addBug("total", sentry.Issue{})
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	w.setScript(script{fix: revising(addLine(), "[1] I added a line.")})
	t.Cleanup(func() { expect.Equal(t, "hazards", len(w.gitlab.Hazards()), 0) })
	return w
}

func addLine() model.Reply { return model.Shell("echo '# revised' >> lib/total.sh") }

// revising makes some calls, and then answers.
func revising(calls model.Reply, answer string) model.Script {
	return func(request model.Request) model.Reply {
		if request.Turn == 1 {
			return calls
		}
		return model.Say(answer)
	}
}

// meanwhile is a review that finds no fault, and during which something happens.
func meanwhile(happen func()) model.Script {
	return func(model.Request) model.Reply {
		happen()
		return model.Review("fixes_cause", "It does.")
	}
}

func (w *world) remark(remark gitlab.Remark) (thread string) {
	return must.Get(w.gitlab.Review(shopPath, 1, maintainer(), remark))
}

func (w *world) ask(body string) (thread string) { return w.remark(gitlab.Remark{Body: body}) }

func (w *world) fixRequest() gitlab.MergeRequest { return w.gitlab.MergeRequests(shopPath)[0] }

func (w *world) fixTip() string { return must.Get(w.gitlab.Branches(shopPath))[fixBranch] }

// wantCommits counts what the branch has and main lacks.
func (w *world) wantCommits(want int) {
	w.t.Helper()
	expect.Equal(w.t, "commits on the branch", len(strings.Fields(gitOutput(w.repo, "rev-list", "main.."+fixBranch))), want)
}

// replies are autofixd's notes, in one thread or in all.
func (w *world) replies(thread ...string) (bodies []string) {
	request := w.fixRequest()
	for _, note := range request.Notes {
		if note.Author == request.Author && (len(thread) == 0 || slices.Contains(thread, note.Thread)) {
			bodies = append(bodies, note.Body)
		}
	}
	return bodies
}

func (w *world) onlyReply(thread ...string) string {
	w.t.Helper()
	bodies := w.replies(thread...)
	if len(bodies) != 1 {
		w.t.Fatalf("there are %d replies, want one: %q", len(bodies), bodies)
	}
	return bodies[0]
}

func (w *world) lastPrompt(schema string) string {
	requests := w.requests(schema)
	return requests[len(requests)-1].Task
}

// wantQuietRun does a run that must ask no model, run no test and write nothing.
func (w *world) wantQuietRun() {
	w.t.Helper()
	calls, notes, pushes := len(w.model.Requests()), len(w.fixRequest().Notes), len(w.gitlab.Pushes(shopPath))
	result := w.exec("run").wantCode(exitOK)
	expect.NoText(w.t, result.stderr, "Running", "Checking")
	reminder := regexp.MustCompile(`(?m)^  Still waiting for review: \S+$`)
	expect.NoText(w.t, reminder.ReplaceAllString(result.stdout, ""), "/merge_requests/1")
	expect.Equal(w.t, "model calls", len(w.model.Requests()), calls)
	expect.Equal(w.t, "notes", len(w.fixRequest().Notes), notes)
	expect.Equal(w.t, "pushes", len(w.gitlab.Pushes(shopPath)), pushes)
}
