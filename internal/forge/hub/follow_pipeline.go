package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/run/progress"
)

// A failed job's ID is one of these, and then the job's number or, where there is no log, all that its check says.
const (
	loggedJob = "job:"
	checkSays = "says:"
)

// Gitea's Actions end a job's name with the event, which differs between a pull request and its base.
var eventInName = regexp.MustCompile(` \((?:push|pull_request\w*)\)$`)

type status struct {
	Name        string `json:"context"`
	Description string `json:"description"`
	GitHubState string `json:"state"`
	GiteaState  string `json:"status"`
}

func (s status) whole() bool { return s.GitHubState != "" || s.GiteaState != "" }

// Pipeline implements forge.Follower.
func (f *Forge) Pipeline(ctx context.Context, commit string) (pipeline forge.Pipeline, err error) {
	err = f.connected(ctx, func() error {
		pipeline, err = f.pipeline(ctx, commit)
		return err
	})
	return pipeline, err
}

func (f *Forge) pipeline(ctx context.Context, commit string) (pipeline forge.Pipeline, _ error) {
	statuses, err := list[status](ctx, f,
		f.get("read a commit's statuses", "/commits/"+url.PathEscape(commit)+"/status", nil).listedAs("statuses"))
	if err = f.unlessHidden(ctx, "Commit statuses", err); err != nil {
		return forge.Pipeline{}, err
	}
	for _, status := range statuses {
		switch state := cmp.Or(status.GitHubState, status.GiteaState); state {
		case "pending":
			pipeline.Running = true
		case "failure", "error":
			addFailed(&pipeline,
				forge.FailedJob{ID: checkSays + status.Description, Name: eventInName.ReplaceAllString(status.Name, ""),
					Infrastructure: state == "error" || status.Description == "Has been cancelled"})
		}
	}
	err = f.dialect.addChecks(ctx, commit, &pipeline)
	return pipeline, err
}

// unlessHidden turns a right that the token lacks into a warning, so that comments are still answered.
func (f *Forge) unlessHidden(ctx context.Context, right string, err error) error {
	if !refusedSaying(err, "not accessible by") {
		return err
	}
	progress.Recordf(ctx, progress.Warning, "%s may not read %s in %s, so a failure there starts no revision. "+
		"Give it read access to them", f.tokenName(), right, f.path)
	return nil
}

// addFailed adds a job once, though it may have run for both the push and the pull request.
func addFailed(to *forge.Pipeline, failed forge.FailedJob) {
	if !slices.ContainsFunc(to.Failed, func(old forge.FailedJob) bool {
		return old.Name == failed.Name && old.Infrastructure == failed.Infrastructure
	}) {
		to.Failed = append(to.Failed, failed)
	}
}

// check is a workflow's run, a job of one, or an app's check.
type check struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`
	// A run has these two.
	Workflow string `json:"path"`
	Event    string `json:"event"`
	// An app's check has these two.
	App    struct{ Slug string }
	Output struct{ Title, Summary, Text string }
}

func (c check) whole() bool { return c.ID != 0 }

// running is false for one that waits for a person's approval, which may never come.
func (c check) running() bool { return c.Status != "completed" && c.Status != "waiting" }

func (c check) timedOut() bool { return c.Conclusion == "timed_out" }

func (c check) failed() bool { return c.Conclusion == "failure" || c.timedOut() }

func (g gitHub) addChecks(ctx context.Context, commit string, to *forge.Pipeline) error {
	if err := g.unlessHidden(ctx, "Actions", g.addWorkflows(ctx, commit, to)); err != nil {
		return err
	}
	checks, err := list[check](ctx, g.Forge,
		g.get("read a commit's checks", "/commits/"+url.PathEscape(commit)+"/check-runs", nil).listedAs("check_runs"))
	// No warning, since a fine-grained token may have no way to get this right.
	if refusedSaying(err, "not accessible by") {
		return nil
	}
	for _, check := range checks {
		if check.App.Slug == "github-actions" {
			continue
		}
		to.Running = to.Running || check.running()
		if check.failed() {
			says := check.Output.Title + "\n" + check.Output.Summary + "\n" + check.Output.Text
			addFailed(to, forge.FailedJob{ID: checkSays + says, Name: check.Name, Infrastructure: check.timedOut()})
		}
	}
	return err
}

// addWorkflows goes by runs, since a job that is allowed to fail shows as failed, while its run passes.
func (g gitHub) addWorkflows(ctx context.Context, commit string, to *forge.Pipeline) error {
	runs, err := list[check](ctx, g.Forge,
		g.get("list workflow runs", "/actions/runs", url.Values{"head_sha": {commit}}).listedAs("workflow_runs"))
	if refusedWith(err, http.StatusNotFound) {
		return nil // a server without Actions
	}
	for i, run := range runs {
		superseded := slices.ContainsFunc(runs[:i], func(newer check) bool {
			return newer.Workflow == run.Workflow && newer.Event == run.Event
		})
		if superseded {
			continue
		}
		to.Running = to.Running || run.running()
		if !run.failed() {
			continue
		}
		jobs, err := list[check](ctx, g.Forge,
			g.get("list a run's jobs", fmt.Sprintf("/actions/runs/%d/jobs", run.ID), nil).listedAs("jobs"))
		if err != nil {
			return err
		}
		for _, ran := range jobs {
			if ran.failed() {
				addFailed(to, forge.FailedJob{
					ID: fmt.Sprint(loggedJob, ran.ID), Name: path.Base(run.Workflow) + " / " + ran.Name,
					Infrastructure: ran.timedOut(),
				})
			}
		}
	}
	return err
}
