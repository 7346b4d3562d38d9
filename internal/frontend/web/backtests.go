package web

import (
	"net/http"
	"slices"
	"strings"

	"autofixd/internal/backtest"
)

type backtestsView struct {
	Backtests []backtest.Past `json:"backtests"`
}

func (s Site) listBacktests(*http.Request) (any, error) {
	return backtestsView{s.backtests()}, nil
}

// backtests leaves those of the user's other repositories out of a team's page.
func (s Site) backtests() []backtest.Past {
	return slices.DeleteFunc(s.Backtests.List(), func(past backtest.Past) bool {
		return s.Requests != nil && !slices.ContainsFunc(s.Requests.ProjectNames(), func(project string) bool {
			return strings.HasPrefix(past.Name, project+"-")
		})
	})
}

type patchesView struct {
	Fix  string `json:"fix"`
	Real string `json:"real"`
}

// showBacktestCase looks the case up, so that no part of the request becomes a path.
func (s Site) showBacktestCase(r *http.Request) (any, error) {
	for _, past := range s.backtests() {
		for _, c := range past.Cases {
			if past.Name == r.PathValue("name") && c.Commit == r.PathValue("commit") {
				fix, real := c.Patches()
				return patchesView{fix, real}, nil
			}
		}
	}
	return nil, refusal{http.StatusNotFound, "There is no such case. Its folder may have been deleted."}
}
