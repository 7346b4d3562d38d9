package summarize_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
)

// revisions has one that is pushed Ready, one pushed as a Draft, one that only answers, and one that is refused.
func revisions() []*job.Case {
	const request = "https://github.com/acme/shop/pull/4"
	revising := func(c *job.Case, commit, answer string, feedback job.Feedback) *job.Case {
		c.Commit, c.MergeRequestURL, c.Fix.Answer, c.Fix.Ending.Account = commit, request, answer, answer
		c.Fix.Change = job.Change{Tree: "new", Files: []job.FileChange{{Path: "cart.go"}}}
		c.Task.Revision = &job.Revision{Tree: "old", Feedback: []job.Feedback{feedback}}
		return c
	}
	inThread := job.Feedback{Kind: marker.Comment, Thread: "1"}
	question := revising(ready(), "", "[1] Only an empty cart gets here, @maria.", job.Feedback{Kind: marker.Comment, URL: request + "#issuecomment-7"})
	question.Fix.Change.Tree, question.Verdict = "old", job.Verdict{}
	question.Verdict.Add(job.Reason{Code: job.EmptyDiff, Text: "The fixer changed no code."})
	refused := revising(ready(), "", "[1] I turned the job off.", inThread)
	refused.Verdict.Add(job.Reason{Code: job.ProtectedPath, Text: "The change touches a protected file: .gitlab-ci.yml."})
	return []*job.Case{
		revising(ready(), "0123456789abcdef", "[1] I renamed it to `total`.", inThread),
		revising(draft(), "fedcba9876543210", "[1] I sorted the imports.", job.Feedback{Kind: marker.Pipeline}),
		question, refused,
	}
}

func TestRevisionsReadAsTheyShould(t *testing.T) {
	var replies []string
	project := job.ProjectReport{Name: "shop"}
	for _, c := range revisions() {
		replies = append(replies, summarize.Writer{}.Reply(c, 0))
		action, text := summarize.Revised(c)
		project.Revised = append(project.Revised, job.Revised{Name: c.Task.Name, URL: c.MergeRequestURL, Action: action, Text: text})
	}
	golden(t, "revision-replies.md", strings.Join(replies, "\n\n---\n\n"))

	project.Revised = append(project.Revised,
		job.Revised{Name: "SHOP-9", URL: "https://github.com/acme/shop/pull/6", Action: job.ActionFailed, Failure: errors.New("GitHub is failing (502)")})
	report := job.RunReport{Run: 9, Started: time.Date(2030, 1, 10, 2, 0, 0, 0, time.UTC), FollowUp: true, Projects: []job.ProjectReport{project}}
	golden(t, "revision.txt", summarize.Morning(report))
	golden(t, "revision-chat.md", sketch(summarize.Chat{}.Morning(report)))
}
