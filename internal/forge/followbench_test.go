package forge_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/standin/github"
	standin "autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv/expect"
)

const followed = "autofix/A"

// reviewBench is a forge with one open merge request, number 1, and what people and CI do to it.
type reviewBench struct {
	bench
	t *testing.T
	// say and sayOnLine take the colleague's or the stranger's name.
	say, sayOnLine func(name, body string)
	tip            func(branch string) string
	// startCI and failCI act on a branch's tip. failCI gives each job the same log.
	startCI      func(branch string)
	failCI       func(branch, log string, jobs ...string)
	makeConflict func()
}

func onEachReviewBench(t *testing.T, test func(*testing.T, reviewBench)) {
	t.Run("gitlab", func(t *testing.T) { test(t, gitLabReviewBench(t)) })
	onEachHub(t, func(t *testing.T, h *hubBench) { test(t, h.reviewBench()) })
}

// follower is a new client, as after a restart.
func (b reviewBench) follower() forge.Follower {
	f := b.connect()
	listOwn(b.t, f)
	return f.(forge.Follower)
}

func (b reviewBench) details() forge.Details {
	b.t.Helper()
	details, err := b.follower().Details(b.t.Context(), 1)
	expect.NoError(b.t, err)
	return details
}

// await is for what Gitea works out in the background.
func (b reviewBench) await(what string, holds func(forge.Details) bool) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(b.details()); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatal("waited in vain for", what)
		}
	}
}

func gitLabReviewBench(t *testing.T) reviewBench {
	server, _ := gitlabWithBranches(t)
	b := benchOf(t, server)
	openRequest(t, b.connect(), followed, false)
	review := func(name string, remark standin.Remark) {
		by := standin.Person{Username: name}
		if name == github.Colleague {
			by.Role = standin.Developer
		}
		_, err := server.Review(shop, 1, by, remark)
		expect.NoError(t, err)
	}
	return reviewBench{
		bench: b, t: t,
		say:       func(name, body string) { review(name, standin.Remark{Body: body}) },
		sayOnLine: func(name, body string) { review(name, standin.Remark{Body: body, File: "file", Line: 1}) },
		tip: func(branch string) string {
			branches, err := server.Branches(shop)
			expect.NoError(t, err)
			return branches[branch]
		},
		startCI: func(branch string) { expect.NoError(t, server.AddPipeline(shop, branch, "running")) },
		failCI: func(branch, log string, jobs ...string) {
			var failed []standin.FailedJob
			for _, name := range jobs {
				failed = append(failed, standin.FailedJob{Name: name, Log: log})
			}
			expect.NoError(t, server.AddPipeline(shop, branch, "failed", failed...))
		},
		makeConflict: func() { expect.NoError(t, server.SetConflict(shop, 1)) },
	}
}

func (h *hubBench) reviewBench() reviewBench {
	t, people := h.t, map[string]github.Person{github.Colleague: h.Colleague, github.Stranger: h.Stranger}
	openRequest(t, h.connect(), followed, false)
	tip := func(branch string) string {
		var request struct{ Head, Base struct{ SHA string } }
		expect.NoError(t, json.Unmarshal(h.do(h.Owner, http.MethodGet, "/pulls/1", ""), &request))
		return map[string]string{followed: request.Head.SHA, "main": request.Base.SHA}[branch]
	}
	return reviewBench{
		bench: h.bench(), t: t, tip: tip,
		say: func(name, body string) {
			h.do(people[name], http.MethodPost, "/issues/1/comments", fmt.Sprintf(`{"body":%q}`, body))
		},
		sayOnLine: func(name, body string) { expect.NoError(t, h.ReviewLine(people[name], 1, "file", 1, body)) },
		startCI:   func(branch string) { expect.NoError(t, h.SetStatus(tip(branch), "test", "pending", "")) },
		failCI: func(branch, log string, jobs ...string) {
			for _, name := range jobs {
				expect.NoError(t, h.SetStatus(tip(branch), name, "failure", log))
			}
		},
		makeConflict: func() {
			if h.standin != nil {
				expect.NoError(t, h.standin.SetConflict(1))
			} else {
				h.changeFile(http.MethodPut, "main")
			}
		},
	}
}

// changeFile replaces or deletes the one file on a branch in Gitea.
func (h *hubBench) changeFile(method, branch string) {
	var file struct{ SHA string }
	expect.NoError(h.t, json.Unmarshal(h.do(h.Owner, http.MethodGet, "/contents/file?ref="+branch, ""), &file))
	h.do(h.Owner, method, "/contents/file", fmt.Sprintf(`{"branch":%q,"sha":%q,"content":"b3RoZXIK"}`, branch, file.SHA))
}
