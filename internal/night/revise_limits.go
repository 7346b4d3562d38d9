package night

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
)

// mostRevisions is how many commits a merge request gets after its first.
const mostRevisions = 3

// bar is why there can be no revision. Its token marks the one note that says
// so. The feedback stays unanswered, and is taken up if the bar is lifted.
type bar struct {
	token job.Key
	why   string
}

func autoMergeBar() *bar {
	return &bar{"limit/auto-merge", "This merge request is set to merge by itself, so a revision could be merged unread. Turn that off, and autofixd acts on the feedback."}
}

// barred returns nil if there may be a revision.
func (r *reviser) barred() *bar {
	switch most := r.project.Limits.USDPerFix; {
	case r.timesRevised() >= mostRevisions:
		return &bar{"limit/revisions", fmt.Sprintf("This change has been revised %d times, which is the most. The rest is left to a person.", mostRevisions)}
	case most > 0 && r.spent() >= most:
		return &bar{"limit/money", "This change has cost all that limits.usd_per_fix allows. The rest is left to a person, unless that is raised."}
	case r.AutoMerge:
		return autoMergeBar()
	}
	return nil
}

func (r *reviser) stopAt(ctx context.Context, bar *bar) error {
	return r.decline(ctx, bar.why, job.Feedback{Token: bar.token})
}

// mayTry reports whether a revision for the feedback may start now, and if not says why.
func (r *reviser) mayTry(ctx context.Context, feedback []job.Feedback) (bool, error) {
	failures := r.failures(feedback)
	count := len(failures)
	if count > retries {
		return false, r.decline(ctx, fmt.Sprintf("autofixd tried %d times to act on this, and failed, so it is left to a person. The summaries of its runs say why.", count), feedback...)
	}
	if count > 0 {
		if next := failures[count-1].Add(pauseAfter(count)); next.After(r.Now()) {
			r.hold(fmt.Sprintf("the revision has failed %d times, and is tried again after %s.", count, next.In(r.Location).Format("Mon 2 Jan 15:04")))
			return false, nil
		}
	}
	if over, ok := errors.AsType[*llm.OverBudget](llm.CheckBudget(ctx)); ok {
		r.hold(over.Error())
		return false, nil
	}
	return true, nil
}

// hold leaves it to the night to say so, or each follow-up would.
func (r *reviser) hold(why string) {
	if !r.request.FollowUpOnly {
		r.report(job.ActionWaiting, "Its feedback waits for a later run: "+why)
	}
}

// setBack counts a failure that comes before the fixer as a try, unless the settings are at
// fault. A fix gets a newer base each night, but a branch's stays, so waiting mends nothing.
func (r *reviser) setBack(ctx context.Context, c *job.Case, err error) error {
	if stoppedOrMisconfigured(ctx, err) {
		return err
	}
	if c.Setbacks = append(c.Setbacks, r.Now()); c.Stage == job.StageFixing {
		c.Stage = job.StageAbandoned
	}
	return cmp.Or(r.out.saveCase(ctx, c, nil), err)
}

// failures are the times at which a revision for any of this feedback broke.
func (r *reviser) failures(feedback []job.Feedback) (times []time.Time) {
	for _, c := range r.revisions {
		same := slices.ContainsFunc(c.Task.Revision.Feedback, func(old job.Feedback) bool { return slices.Contains(tokens(feedback), old.Token) })
		if same && c.Verdict.Outcome != job.Skipped {
			times = append(times, c.Setbacks...)
		}
	}
	return times
}

// timesRevised counts on the branch and in our replies, since a person can squash the one or delete the other.
func (r *reviser) timesRevised() int {
	commits, told := 0, map[job.Key]bool{}
	for _, commit := range r.offshoot.Commits {
		if base, _ := job.ReadRevision(commit.Message); base != "" {
			commits++
		}
	}
	for _, key := range r.answered {
		if strings.HasPrefix(string(key), job.RevisionKeyPrefix) {
			told[key] = true
		}
	}
	return max(commits, len(told))
}

// spent is what the fix and its revisions have cost.
func (r *reviser) spent() (spent job.Money) {
	if first := r.firstCase(); first != nil {
		spent = first.Carried + first.Cost
	}
	for _, c := range r.revisions {
		spent += c.Cost
	}
	return spent
}

// firstCase is the one that opened the merge request, or nil if the data folder was lost.
func (r *reviser) firstCase() *job.Case {
	for _, c := range slices.Backward(r.history.cases) {
		if c.Task.Branch == r.Branch && c.Commit != "" {
			return c
		}
	}
	return nil
}
