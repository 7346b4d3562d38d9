package web

import (
	"net/http"

	"autofixd/internal/night"
	"autofixd/internal/run/progress"
	"autofixd/internal/source/sentry"
)

const startedBy = "web"

// order asks for a whole night, unless it names an error or describes a bug.
type order struct {
	Project string  `json:"project"`
	Issue   *string `json:"issue"`
	Force   bool    `json:"force"`
	Words   *string `json:"words"`
}

type started struct {
	Run int64 `json:"run"`
}

func (s Site) start(r *http.Request) (any, error) {
	asked, err := decode[order](r)
	if err != nil {
		return nil, err
	}
	run, err := s.begin(asked)
	if err != nil {
		return nil, err
	}
	// The first question may come before the page has turned to the run.
	return started{run}, s.Store.Attend(r.Context(), run)
}

func (s Site) begin(asked order) (int64, error) {
	if asked.Words != nil {
		return s.Requests.StartWords(startedBy, asked.Project, *asked.Words)
	}
	request := night.Request{StartedBy: startedBy, Project: asked.Project}
	if asked.Issue != nil {
		ref, err := sentry.ParseRef(*asked.Issue)
		if err != nil {
			return 0, err
		}
		request.Issue, request.Force = &ref, asked.Force
	}
	return s.Requests.Start(request)
}

func (s Site) stopRun(r *http.Request) (any, error) {
	run, err := s.findRun(r)
	if err != nil {
		return nil, err
	}
	return struct{}{}, s.Store.AskToStop(r.Context(), run.ID)
}

type ruling struct {
	// Question is the number of the question's event.
	Question int64             `json:"question"`
	Decision progress.Decision `json:"decision"`
}

func (s Site) decide(r *http.Request) (any, error) {
	run, err := s.findRun(r)
	if err != nil {
		return nil, err
	}
	given, err := decode[ruling](r)
	if err != nil {
		return nil, err
	}
	if given.Decision != progress.Approved && given.Decision != progress.Denied {
		return nil, refusal{http.StatusBadRequest, `A decision is "approved" or "denied".`}
	}
	taken, err := s.Store.Decide(r.Context(), run.ID, given.Question, given.Decision)
	if err == nil && !taken {
		err = refusal{http.StatusConflict, "That command no longer waits for an answer."}
	}
	return struct{}{}, err
}
