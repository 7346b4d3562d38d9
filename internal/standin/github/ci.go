package github

import (
	"fmt"
	"net/http"
	"slices"
)

// Run is a workflow's run. Without a conclusion it is in progress.
type Run struct {
	Workflow, Event, Conclusion string
	Jobs                        []Job
}

// Job is a job of a run. Its log is at LogURL, or else has expired.
type Job struct{ Name, Conclusion, LogURL string }

type ci struct {
	statuses []statusJSON
	// runs are the newest first. checks are apps', and one for each job.
	runs, checks []checkJSON
}

type statusJSON struct {
	Context     string `json:"context"`
	State       string `json:"state"`
	Description string `json:"description"`
	commit      string
}

type progressJSON struct {
	ID         int64   `json:"id"`
	Name       string  `json:"name"`
	Commit     string  `json:"head_sha"`
	Status     string  `json:"status"`
	Conclusion *string `json:"conclusion"`
}

type appCheckJSON struct {
	App struct {
		Slug string `json:"slug"`
	} `json:"app,omitzero"`
	Output struct {
		Summary string `json:"summary"`
	} `json:"output,omitzero"`
}

type checkJSON struct {
	progressJSON
	appCheckJSON
	Workflow string `json:"path,omitempty"`
	Event    string `json:"event,omitempty"`
	run      int64
	logURL   string
}

func (s *Server) newCheck(commit, name, conclusion string) checkJSON {
	s.lastID++
	if conclusion == "" {
		return checkJSON{progressJSON: progressJSON{s.lastID, name, commit, "in_progress", nil}}
	}
	return checkJSON{progressJSON: progressJSON{s.lastID, name, commit, "completed", &conclusion}}
}

// AddRun records a workflow's run on a commit.
func (s *Server) AddRun(commit string, run Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := s.newCheck(commit, "CI", run.Conclusion)
	added.Workflow, added.Event = ".github/workflows/"+run.Workflow, run.Event
	s.runs = slices.Insert(s.runs, 0, added)
	for _, job := range run.Jobs {
		check := s.newCheck(commit, job.Name, job.Conclusion)
		check.App.Slug, check.run, check.logURL = "github-actions", added.ID, job.LogURL
		s.checks = append(s.checks, check)
	}
}

// AddCheck records another app's check on a commit.
func (s *Server) AddCheck(commit, name, conclusion, summary string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	check := s.newCheck(commit, name, conclusion)
	check.App.Slug, check.Output.Summary = "linter", summary
	s.checks = append(s.checks, check)
}

func (s *Server) routeCI() {
	const repo = apiRoot + "/repos/" + repoPath
	reads := func(path, right string, handle func(request) reply) {
		s.route("GET "+repo+path, "", func(r request) reply {
			if r.by == Bot && slices.Contains(s.options.Hidden, right) {
				return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
			}
			return handle(r)
		})
	}
	reads("/commits/{commit}/status", "statuses", func(r request) reply {
		return pagedAs("statuses", r, s.statuses, func(status statusJSON) bool {
			return status.commit == r.PathValue("commit")
		})
	})
	reads("/commits/{commit}/check-runs", "checks", func(r request) reply {
		return pagedAs("check_runs", r, s.checks, func(check checkJSON) bool {
			return check.Commit == r.PathValue("commit")
		})
	})
	reads("/actions/runs", "actions", func(r request) reply {
		return pagedAs("workflow_runs", r, s.runs, func(run checkJSON) bool {
			return run.Commit == r.FormValue("head_sha")
		}, "head_sha")
	})
	reads("/actions/runs/{run}/jobs", "actions", func(r request) reply {
		return pagedAs("jobs", r, s.checks, func(job checkJSON) bool {
			return fmt.Sprint(job.run) == r.PathValue("run")
		})
	})
	reads("/actions/jobs/{job}/logs", "actions", s.pointToLog)
	s.route("POST "+repo+"/statuses/{commit}", forPeople, withForm(s.setStatus))
}

func pagedAs[T any](name string, r request, items []T, wanted func(T) bool, filters ...string) reply {
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
	page := paged(r, items, filters...)
	if page.status == http.StatusOK {
		page.body = fmt.Appendf(nil, `{"total_count":%d,%q:%s}`, len(items), name, page.body)
	}
	return page
}

func (s *Server) setStatus(r request, status statusJSON) reply {
	if !slices.Contains([]string{"pending", "success", "failure", "error"}, status.State) {
		return invalid(detailJSON{Field: "state", Code: "invalid"})
	}
	status.commit = r.PathValue("commit")
	s.statuses = append(slices.DeleteFunc(s.statuses, func(old statusJSON) bool {
		return old.commit == status.commit && old.Context == status.Context
	}), status)
	return answer(http.StatusCreated, status)
}

func (s *Server) pointToLog(r request) reply {
	for _, job := range s.checks {
		if fmt.Sprint(job.ID) == r.PathValue("job") && job.logURL != "" {
			return reply{status: http.StatusFound, header: http.Header{"Location": {job.logURL}}}
		}
	}
	return refuse(http.StatusGone, "Gone")
}
