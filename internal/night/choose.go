package night

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/phrase"
	"autofixd/internal/triage"
)

// workThrough has triage choose, and works on the choice, until it chooses none
// or a limit is reached.
func (v *visit) workThrough(ctx context.Context, offer triage.Offer) error {
	for started := 0; len(offer.Tasks) > 0; started++ {
		if started == v.limits.FixesPerRun && !offer.Named {
			v.summary.Held = &job.Reason{Text: fmt.Sprintf(
				"Stopped at limits.fixes_per_run (%d), with %s left.", started,
				phrase.Count(len(offer.Tasks), "error"))}
			return nil
		}
		if started > 0 {
			v.run.turns.pass()
		}
		if !v.mayStart(ctx) {
			return nil
		}
		if started == 0 {
			if err := v.checkRules(ctx, offer.Tasks[0]); err != nil {
				return err
			}
			offer.Signals = v.steps.signals.Read(ctx)
		}
		c, rest, err := v.choose(ctx, offer)
		if c == nil {
			return err
		}
		if other := v.run.claims.claim(v.steps.repoURL, c.Task.Cause(), v.name); other != "" {
			text := "This run has taken up an error with the same cause in " + other + "."
			v.addSkipped(ctx, c.Task, ledger.EarlierWork{Reason: job.Reason{Code: job.SameCause, Text: text}})
		} else if err := v.work(ctx, c); err != nil {
			return err
		}
		offer.Tasks, err = v.onCurrentHistory(ctx, rest)
		if err != nil {
			return err
		}
	}
	return nil
}

// choose asks triage once. The case is nil if there is nothing more to do.
func (v *visit) choose(ctx context.Context, offer triage.Offer) (c *job.Case, rest []job.Task, _ error) {
	if err := v.steps.ledger.Served(ctx); err != nil {
		return nil, nil, err
	}
	lessons, err := v.steps.ledger.Lessons(ctx)
	if err != nil {
		return nil, nil, err
	}
	c, offer.Lessons = v.steps.ledger.NewCase(), lessons
	progress.Recordf(ctx, progress.Step, "Triaging %s", phrase.Count(len(offer.Tasks), "error"))
	choice, err := v.steps.triage.Choose(v.steps.ledger.WithBudget(ctx, c), offer)
	if over, ok := errors.AsType[*llm.OverBudget](err); ok {
		v.holdForMoney(over)
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	for _, refusal := range choice.Refused {
		refused := v.steps.ledger.NewCase()
		refused.Task = refusal.Task
		v.addFailure(ctx, refused, v.steps.ledger.Failed(ctx, refused, refusal.Err))
	}
	v.summary.Remark = ""
	if len(choice.Rest) > 0 {
		v.summary.Remark = choice.Remark
	}
	if choice.Task == nil {
		progress.Recordf(ctx, progress.Info, "triage finds nothing more worth fixing")
		return nil, nil, nil
	}
	c.Task, c.Others, c.Judgment = *choice.Task, choice.Others, choice.Judgment
	if !v.run.request.Force {
		c.Carried = v.steps.ledger.TriesOn(c.Task.Error.Key).Spent
	}
	return c, choice.Rest, nil
}

// mayStart reports whether a new fix may start, and if not puts the reason in the summary.
func (v *visit) mayStart(ctx context.Context) bool {
	if v.pushRefused {
		v.summary.Held = &job.Reason{Code: job.PushRule,
			Text: "No new fix starts until the saved one can be pushed. It goes out at the next run once that is set."}
		return false
	}
	if most := v.limits.OpenMergeRequests; len(v.steps.ledger.Waiting()) >= most {
		v.summary.Held = &job.Reason{Code: job.ReviewBacklog, Text: fmt.Sprintf(
			"No new fix starts until a merge request is merged or closed: limits.open_merge_requests is %d.", most)}
		return false
	}
	if over := llm.OverForToday(ctx); over != nil {
		v.holdForMoney(over)
		return false
	}
	return true
}

// checkRules fails if the forge is known to refuse the push that a task would end in.
func (v *visit) checkRules(ctx context.Context, task job.Task) error {
	if v.steps.ruled == nil {
		return nil
	}
	_, err := v.steps.publish.Manners.CheckRules(ctx, v.steps.ruled, v.steps.publish.Writer, task)
	if err == nil || errors.Is(err, job.ErrPushRule) || ctx.Err() != nil {
		return err
	}
	progress.Recordf(ctx, progress.Warning, "the forge's push rules cannot be read, so the push will tell: %v", err)
	return nil
}

func (v *visit) holdForMoney(over *llm.OverBudget) {
	v.summary.Held = &job.Reason{Code: job.CostLimit, Text: fmt.Sprintf("No new fix starts: %v.", over)}
}

// claims keep two projects of one repository from fixing one cause. Each has read the
// forge only once, so neither would see the other's work there.
type claims struct {
	mu sync.Mutex
	by map[causeIn]string
}

type causeIn struct {
	repo  string
	cause marker.Key
}

// claim returns the other project that has taken up a cause in this run, if one has.
func (c *claims) claim(repo string, cause marker.Key, project string) (other string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	place := causeIn{repo, cause}
	if first := c.by[place]; cause != "" && first != "" && first != project {
		return first
	}
	if c.by == nil {
		c.by = map[causeIn]string{}
	}
	c.by[place] = project
	return ""
}
