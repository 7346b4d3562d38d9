package web

import (
	"net/http"

	"autofixd/internal/backtest"
)

type backtestsView struct {
	Backtests []backtest.Past `json:"backtests"`
}

func (s Site) listBacktests(*http.Request) (any, error) {
	return backtestsView{s.Backtests.List()}, nil
}

type patchesView struct {
	Fix  string `json:"fix"`
	Real string `json:"real"`
}

// showBacktestCase looks the case up, so that no part of the request becomes a path.
func (s Site) showBacktestCase(r *http.Request) (any, error) {
	for _, past := range s.Backtests.List() {
		for _, c := range past.Cases {
			if past.Name == r.PathValue("name") && c.Commit == r.PathValue("commit") {
				fix, real := c.Patches()
				return patchesView{fix, real}, nil
			}
		}
	}
	return nil, refusal{http.StatusNotFound, "There is no such case. Its folder may have been deleted."}
}
