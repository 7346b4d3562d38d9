package web

import (
	"net/http"

	"autofixd/internal/frontend/stats"
)

type statsView struct {
	Tables []stats.Table `json:"tables"`
	Counts []string      `json:"counts"`
}

func (s Site) showStats(r *http.Request) (any, error) {
	figures, err := stats.Read(r.Context(), s.Store, s.Requests.ProjectNames())
	return statsView{figures.Tables(), figures.Counts}, err
}
