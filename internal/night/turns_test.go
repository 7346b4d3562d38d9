package night

import (
	"slices"
	"testing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

func TestEveryProjectHasItsFirstFixBeforeAnyHasItsSecond(t *testing.T) {
	turns, names := newTurns(1), []string{"shop", "blog"}
	// Holding the only turn lets both join the line before either starts.
	<-turns.join()
	var order []string
	go func() {
		for waiting := 0; waiting < len(names); {
			turns.mu.Lock()
			waiting = len(turns.line)
			turns.mu.Unlock()
		}
		turns.leave()
	}()
	reports := turns.visitAll([][]int{{1}, {0}}, len(names), func(i int) job.ProjectReport {
		order = append(order, names[i])
		turns.pass()
		order = append(order, names[i])
		return job.ProjectReport{Name: names[i]}
	})
	if !slices.Equal(order, []string{"blog", "shop", "blog", "shop"}) || reports[0].Name != "shop" {
		t.Errorf("the order is %q, and the first report is on %s", order, reports[0].Name)
	}
}

func TestACauseIsClaimedOnceInARepository(t *testing.T) {
	var taken claims
	for _, row := range []struct{ repo, cause, project, want string }{
		{"mono", "cause/a", "shop", ""},
		{"mono", "cause/a", "shop", ""},
		{"mono", "cause/a", "blog", "shop"},
		{"other", "cause/a", "wiki", ""},
		{"mono", "", "shop", ""},
		{"mono", "", "blog", ""},
	} {
		if got := taken.claim(row.repo, marker.Key(row.cause), row.project); got != row.want {
			t.Errorf("%+v: got %q", row, got)
		}
	}
}
