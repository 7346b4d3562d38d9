package night

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/state"
)

// turns lets a number of projects work at once, and the others wait in line.
type turns struct {
	mu   sync.Mutex
	free int
	line []chan struct{}
}

// join returns a channel that is closed when the caller's turn has come.
func (t *turns) join() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	turn := make(chan struct{})
	if t.free > 0 {
		t.free--
		close(turn)
	} else {
		t.line = append(t.line, turn)
	}
	return turn
}

func (t *turns) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.line) == 0 {
		t.free++
		return
	}
	close(t.line[0])
	t.line = t.line[1:]
}

// pass goes to the back of the line, so that every project has its first fix
// before any has its second.
func (t *turns) pass() {
	t.leave()
	<-t.join()
}

// visitAll calls visit for each index in the lanes, and returns the reports in the indexes' order.
func (t *turns) visitAll(lanes [][]int, count int, visit func(i int) job.ProjectReport) []job.ProjectReport {
	reports := make([]job.ProjectReport, count)
	var visits sync.WaitGroup
	for _, lane := range lanes {
		turn := t.join()
		visits.Go(func() {
			<-turn
			defer t.leave()
			for place, i := range lane {
				if place > 0 {
					t.pass()
				}
				reports[i] = visit(i)
			}
		})
	}
	visits.Wait()
	return reports
}

// lanes orders projects, as indexes, by how long they have waited for a model, so
// that a budget or a timeout does not cut off the same ones each night. Projects
// that share a staging branch share a lane, since each must see the other's fixes.
func (n *Night) lanes(ctx context.Context, projects []Project) [][]int {
	order, served := make([]int, len(projects)), make([]time.Time, len(projects))
	for i, project := range projects {
		// A data folder that cannot be read fails the visit itself.
		order[i] = i
		served[i], _ = n.Runner.Store.Checkpoint(ctx, state.ServedCheckpoint(project.Name))
	}
	slices.SortStableFunc(order, func(a, b int) int { return served[a].Compare(served[b]) })
	var lanes [][]int
	for _, i := range order {
		shared := slices.IndexFunc(lanes, func(lane []int) bool { return projects[i].sharesStaging(projects[lane[0]]) })
		if shared < 0 {
			shared, lanes = len(lanes), append(lanes, nil)
		}
		lanes[shared] = append(lanes[shared], i)
	}
	return lanes
}

func (p Project) sharesStaging(other Project) bool {
	return p.Staging.Branch != "" && p.Staging.Branch == other.Staging.Branch && p.Repo == other.Repo
}

func newTurns(concurrency int) *turns { return &turns{free: cmp.Or(concurrency, 1)} }
