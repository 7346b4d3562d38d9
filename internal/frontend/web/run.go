package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"autofixd/internal/frontend"
	"autofixd/internal/job"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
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
	Verdict *job.Verdict      `json:"verdict"`
	Ruling  *summarize.Ruling `json:"ruling"`
	// Standing is what has become of its own merge request or issue since.
	Standing *job.Standing `json:"standing,omitzero"`
	Words    job.Words     `json:"words"`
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
	viewer, err := s.newViewer(ctx)
	if err != nil {
		return runView{}, err
	}
	return viewer.run(ctx, run)
}

// latestCases is more than the runs on Home open.
const latestCases = 200

// viewer has read once what the views of all runs need.
type viewer struct {
	Site
	frontend.Outlook
	latest []job.Case
}

func (s Site) newViewer(ctx context.Context) (v viewer, err error) {
	v.Site = s
	if s.Requests == nil {
		return v, nil
	}
	if v.Outlook, err = s.Requests.Outlook(ctx); err != nil {
		return v, err
	}
	v.latest, err = s.Store.LatestCases(ctx, latestCases)
	return v, err
}

func (v viewer) run(ctx context.Context, run state.Run) (runView, error) {
	view := runView{
		ID: run.ID, StartedBy: run.StartedBy, DryRun: run.DryRun, Status: run.Status, Started: run.Started,
		Ended:   run.Ended,
		CostUSD: run.Cost.USD(), Summary: run.Summary, Attempts: []attemptView{},
	}
	cases, err := v.cases(ctx, run)
	for _, c := range cases {
		view.Attempts = append(view.Attempts, v.attempt(run, c))
	}
	if err == nil && run.Status == state.Running {
		view.Stopping, err = v.Store.AskedToStop(ctx, run.ID)
	}
	return view, err
}

// cases returns a run's results, and then its revisions and what it has not finished.
func (v viewer) cases(ctx context.Context, run state.Run) ([]job.Case, error) {
	cases, err := v.Store.Results(ctx, run.ID)
	if len(cases) == 0 && v.Only != nil {
		return []job.Case{{Task: v.Only.task}}, err
	}
	for _, c := range slices.Backward(v.latest) {
		own := c.ToldIn == run.ID || patchName(run, c) != "" || run.Status == state.Running && !c.Opened.Before(run.Started)
		if !own || slices.ContainsFunc(cases, func(shown job.Case) bool {
			return shown.Project == c.Project && shown.Task.Name == c.Task.Name
		}) {
			continue
		}
		// A case is judged before its links are saved.
		if c.Phase != job.PhasePublished {
			c.Verdict = job.Verdict{}
		}
		cases = append(cases, c)
	}
	return cases, err
}

func (v viewer) attempt(run state.Run, c job.Case) attemptView {
	view := attemptView{
		Project: c.Project, Task: c.Task.Name, Title: c.Title(),
		Error: viewError(c.Project, c.Task.Error), Triage: c.Judgment.IssueBody, Words: c.Words,
		Account: c.Fix.Ending.Account,
		CostUSD: c.Cost.USD(), Issue: c.IssueURL, MergeRequest: c.MergeRequestURL,
	}
	for _, site := range c.Fix.SitesOf(c.Task) {
		view.Error.Frames = append(view.Error.Frames, site.String())
	}
	if c.Verdict.Outcome != "" {
		view.Verdict, view.Ruling = &c.Verdict, new(summarize.RulingOn(&c))
	}
	view.Error.Standing = v.Standings.Of(c.Task.Error.Key)
	for _, standing := range v.Standings {
		if c.MergeRequestURL != "" && standing.MergeRequestURL == c.MergeRequestURL && c.Verdict.Publishes() {
			view.Standing = &standing
		}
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
