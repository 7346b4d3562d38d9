package web

import (
	"net/http"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

type errorView struct {
	Project   string    `json:"project"`
	ID        string    `json:"id"`
	ShortID   string    `json:"short_id"`
	Title     string    `json:"title"`
	Culprit   string    `json:"culprit"`
	Level     job.Level `json:"level"`
	Impact    string    `json:"impact"`
	Permalink string    `json:"permalink"`
	// Reported is a person's description, for a bug that Sentry has not seen.
	Reported string   `json:"reported"`
	Frames   []string `json:"frames,omitzero"`
	// Handled is the outcome of the last work on it that reached the forge.
	Handled job.Outcome `json:"handled,omitzero"`
	// Standing is its state now, if it has one.
	Standing *job.Standing `json:"standing,omitzero"`
}

func viewError(project string, e job.TrackedError) errorView {
	view := errorView{
		Project: project, ID: e.ID, ShortID: e.ShortID, Title: e.Title, Culprit: e.Culprit,
		Level: e.Level, Permalink: e.Permalink, Reported: e.Reported,
	}
	if e.Events > 0 {
		view.Impact = e.Impact()
	}
	return view
}

type errorsView struct {
	Errors []errorView `json:"errors"`
	// Failures name the projects that could not be asked.
	Failures []string `json:"failures"`
}

func (s Site) currentErrors(r *http.Request) (any, error) {
	handled := map[marker.Key]job.Outcome{}
	for _, project := range s.Requests.ProjectNames() {
		cases, err := s.Store.Cases(r.Context(), project)
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			for _, covered := range c.Errors() {
				if c.Phase == job.PhasePublished {
					handled[covered.Key] = c.Verdict.Outcome
				}
			}
		}
	}
	viewer, err := s.newViewer(r.Context())
	if err != nil {
		return nil, err
	}
	list := errorsView{Errors: []errorView{}, Failures: []string{}}
	current, failures := s.Requests.TopErrors(r.Context(), s.Requests.ProjectNames())
	for _, e := range current {
		view := viewError(e.Project, e.TrackedError)
		view.Handled, view.Standing = handled[e.Key], viewer.Standings.Of(e.Key)
		list.Errors = append(list.Errors, view)
	}
	for _, failure := range failures {
		list.Failures = append(list.Failures, failure.Error())
	}
	return list, nil
}
