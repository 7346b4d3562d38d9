package web

import (
	"net/http"
	"time"

	"autofixd/internal/frontend"
	"autofixd/internal/job"
)

const runsShown = 30

type siteView struct {
	Notice   string   `json:"notice"`
	Projects []string `json:"projects"`
	Samples  []Sample `json:"samples"`
	// OnlyRun is zero unless the site has one run and no home.
	OnlyRun       int64 `json:"only_run"`
	OnlyBacktests bool  `json:"only_backtests"`
	// DescriptionLimit is how many bytes of a description the fixer is given.
	DescriptionLimit int `json:"description_limit"`
}

func (s Site) describe(*http.Request) (any, error) {
	if s.Only != nil {
		return siteView{Notice: s.Notice, OnlyRun: s.Only.run}, nil
	}
	if s.Requests == nil {
		return siteView{OnlyBacktests: true}, nil
	}
	return siteView{
		Notice: s.Notice, Projects: s.Requests.ProjectNames(), Samples: s.Samples, DescriptionLimit: frontend.ReportLimit,
	}, nil
}

type homeView struct {
	// Runs has the newest first.
	Runs    []runView     `json:"runs"`
	Waiting []waitingView `json:"waiting"`
	NextRun time.Time     `json:"next_run,omitzero"`
	// Errors has the current state of each, the newest first.
	Errors job.Standings   `json:"errors"`
	Holds  []frontend.Hold `json:"holds"`
}

type waitingView struct {
	Project string `json:"project"`
	job.Waiting
}

func (s Site) home(r *http.Request) (any, error) {
	viewer, err := s.newViewer(r.Context())
	if err != nil {
		return nil, err
	}
	home := homeView{
		Runs: []runView{}, Waiting: []waitingView{}, Holds: viewer.Holds,
		Errors: append(job.Standings{}, viewer.Standings.Current()...),
	}
	if s.Requests.NextRun != nil {
		home.NextRun = s.Requests.NextRun(s.Requests.Night.Runner.Now())
	}
	runs, err := s.Store.Runs(r.Context(), runsShown)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		view, err := viewer.run(r.Context(), run)
		if err != nil {
			return nil, err
		}
		home.Runs = append(home.Runs, view)
	}
	for _, project := range s.Requests.ProjectNames() {
		open, err := s.Store.Waiting(r.Context(), project)
		if err != nil {
			return nil, err
		}
		for _, waiting := range open {
			home.Waiting = append(home.Waiting, waitingView{project, waiting})
		}
	}
	return home, nil
}
