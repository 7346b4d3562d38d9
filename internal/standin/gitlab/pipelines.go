package gitlab

import (
	"cmp"
	"fmt"
	"net/http"
)

// FailedJob is a job that failed.
type FailedJob struct {
	Name string `json:"name"`
	// Reason is GitLab's, and script_failure if empty.
	Reason  string `json:"failure_reason"`
	Allowed bool   `json:"allow_failure"`
	Log     string `json:"-"`
}

type jobJSON struct {
	ID int64 `json:"id"`
	FailedJob
}

type pipelineJSON struct {
	ID     int64  `json:"id"`
	SHA    string `json:"sha"`
	Ref    string `json:"ref"`
	Status string `json:"status"`
}

type pipeline struct {
	pipelineJSON
	failed []jobJSON
}

// AddPipeline records a pipeline on a branch's tip, with a status such as "failed" or "running".
func (s *Server) AddPipeline(path, branch, status string, failed ...FailedJob) error {
	return s.inProject(path, func(p *project) error {
		added := pipeline{
			pipelineJSON: pipelineJSON{ID: s.nextID(), SHA: p.open().tip(branch).String(), Ref: branch, Status: status},
		}
		for _, job := range failed {
			job.Reason = cmp.Or(job.Reason, "script_failure")
			added.failed = append(added.failed, jobJSON{s.nextID(), job})
		}
		p.pipelines = append(p.pipelines, added)
		return nil
	})
}

func listPipelines(r *http.Request, p *project) reply {
	return paged(r, p.pipelines, []string{"sha"},
		func(ran pipeline) bool { return cmp.Or(r.URL.Query().Get("sha"), ran.SHA) == ran.SHA },
		func(ran pipeline) pipelineJSON { return ran.pipelineJSON })
}

func listFailedJobs(r *http.Request, p *project) reply {
	if r.URL.Query().Get("scope[]") != "failed" {
		return fault(http.StatusBadRequest, "this stand-in lists only failed jobs")
	}
	for _, ran := range p.pipelines {
		if fmt.Sprint(ran.ID) == r.PathValue("pipeline") {
			return paged(r, ran.failed, []string{"scope[]"}, func(jobJSON) bool {
				return true
			}, func(job jobJSON) jobJSON { return job })
		}
	}
	return message(http.StatusNotFound, "404 Not found")
}

func getTrace(r *http.Request, p *project) reply {
	for _, ran := range p.pipelines {
		for _, job := range ran.failed {
			if fmt.Sprint(job.ID) == r.PathValue("job") {
				return plain(http.StatusOK, job.Log)
			}
		}
	}
	return message(http.StatusNotFound, "404 Not found")
}
