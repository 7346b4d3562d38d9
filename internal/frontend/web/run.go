package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/state"
)

type runView struct {
	ID        int64           `json:"id"`
	StartedBy string          `json:"started_by"`
	DryRun    bool            `json:"dry_run"`
	Status    state.RunStatus `json:"status"`
	Stopping  bool            `json:"stopping"`
	Started   time.Time       `json:"started"`
	Ended     time.Time       `json:"ended,omitzero"`
	CostUSD   float64         `json:"cost_usd"`
	Summary   string          `json:"summary"`
	Attempts  []attemptView   `json:"attempts"`
}

type attemptView struct {
	Project string    `json:"project"`
	Task    string    `json:"task"`
	Title   string    `json:"title"`
	Error   errorView `json:"error"`
	// Triage is what triage wrote of the error.
	Triage string `json:"triage"`
	// Verdict is nil while the work goes on.
	Verdict *job.Verdict `json:"verdict"`
	Words   job.Words    `json:"words"`
	// Account is the fixer's last message.
	Account      string  `json:"account"`
	Branch       string  `json:"branch"`
	CostUSD      float64 `json:"cost_usd"`
	Issue        string  `json:"issue"`
	MergeRequest string  `json:"merge_request"`
	// Patch is the address of the download, or empty.
	Patch string `json:"patch"`
}

// findRun returns the run that the request's path names.
func (s Site) findRun(r *http.Request) (state.Run, error) {
	missing := refusal{http.StatusNotFound, "There is no such run. It may have been deleted for its age."}
	id, err := strconv.ParseInt(r.PathValue("run"), 10, 64)
	if err != nil || s.Only != nil && id != s.Only.run {
		return state.Run{}, missing
	}
	run, found, err := s.Store.Run(r.Context(), id)
	if err == nil && !found {
		err = missing
	}
	return run, err
}

func (s Site) showRun(r *http.Request) (any, error) {
	run, err := s.findRun(r)
	if err != nil {
		return nil, err
	}
	return s.viewRun(r.Context(), run)
}

func (s Site) viewRun(ctx context.Context, run state.Run) (runView, error) {
	view := runView{
		ID: run.ID, StartedBy: run.StartedBy, DryRun: run.DryRun, Status: run.Status, Started: run.Started,
		Ended:   run.Ended,
		CostUSD: run.Cost.USD(), Summary: run.Summary, Attempts: []attemptView{},
	}
	cases, err := s.cases(ctx, run)
	for _, c := range cases {
		view.Attempts = append(view.Attempts, viewAttempt(run, c))
	}
	if err == nil && run.Status == state.Running {
		view.Stopping, err = s.Store.AskedToStop(ctx, run.ID)
	}
	return view, err
}

// liveCases is more than one run opens.
const liveCases = 100

// cases returns a run's results or, until it has them, its cases as they stand.
func (s Site) cases(ctx context.Context, run state.Run) ([]job.Case, error) {
	results, err := s.Store.Results(ctx, run.ID)
	switch {
	case err != nil || len(results) > 0:
		return results, err
	case s.Only != nil:
		return []job.Case{{Task: s.Only.task}}, nil
	case run.Status != state.Running:
		return nil, nil
	}
	latest, err := s.Store.LatestCases(ctx, liveCases)
	latest = slices.DeleteFunc(latest, func(c job.Case) bool { return c.Opened.Before(run.Started) })
	for i := range latest {
		// A case is saved before its patch and its links are.
		if latest[i].Phase != job.PhasePublished {
			latest[i].Verdict = job.Verdict{}
		}
	}
	return latest, err
}

func viewAttempt(run state.Run, c job.Case) attemptView {
	view := attemptView{
		Project: c.Project, Task: c.Task.Name, Title: cmp.Or(c.Words.Title, c.Judgment.IssueTitle, c.Task.Error.Title),
		Error: viewError(c.Project, c.Task.Error), Triage: c.Judgment.IssueBody, Words: c.Words,
		Account: c.Fix.Ending.Account,
		CostUSD: c.Cost.USD(), Issue: c.IssueURL, MergeRequest: c.MergeRequestURL,
	}
	for _, site := range c.Fix.SitesOf(c.Task) {
		view.Error.Frames = append(view.Error.Frames, site.String())
	}
	if c.Verdict.Outcome != "" {
		view.Verdict = &c.Verdict
	}
	if c.MergeRequestURL != "" {
		view.Branch = c.Task.Branch
	}
	if patchName(run, c) != "" {
		view.Patch = "api/runs/" + strconv.FormatInt(run.ID, 10) + "/patch?" + url.Values{
			"project": {c.Project}, "task": {c.Task.Name},
		}.Encode()
	}
	return view
}
