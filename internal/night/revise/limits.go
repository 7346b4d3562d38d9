package revise

import (
	"context"
	"fmt"
	"slices"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/text/phrase"
)

// mostRevisions is how many commits a merge request gets after its first.
const mostRevisions = 3

// limit is why there can be no revision. Its token marks the one reply that says
// so. The feedback stays unanswered, and is taken up if the limit is lifted.
type limit struct {
	token marker.Key
	why   string
}

func autoMergeLimit() *limit {
	return &limit{marker.LimitAutoMerge,
		"This merge request is set to merge by itself, so a revision could be merged unread. " +
			"Turn that off, and autofixd acts on the feedback."}
}

func rewrittenLimit() *limit {
	return &limit{marker.LimitRewritten,
		"The base's history was rewritten, and this branch still holds commits that were " +
			"taken out. Merging would bring them back, so rebase it or close it. " +
			"Until then autofixd pushes nothing here."}
}

// leaveRewritten makes the merge request a Draft, since one click would bring back what was taken out.
// It does so once: a person who marks it ready again has read why.
func (r *Reviser) leaveRewritten(ctx context.Context, mr *mergeRequest) error {
	if !mr.now.Draft && !slices.Contains(mr.answered, marker.LimitRewritten) {
		if err := r.markUnproven(ctx, mr); err != nil {
			return err
		}
	}
	return r.stopAt(ctx, mr, rewrittenLimit())
}

func noJobLimit() *limit {
	return &limit{marker.LimitNoJob, "The pipeline is red, but no job of its own failed, so there is nothing to revise. " +
		"GitLab.com runs no job for an account that has not verified its identity: verify the token's, or run the " +
		"pipeline yourself. Otherwise the CI file is invalid, or a child pipeline failed."}
}

// limitReached returns nil if there may be a revision.
func (r *Reviser) limitReached(mr *mergeRequest) *limit {
	_, spentAll := r.Ledger.SpentOn(mr.now.Number, mr.now.Branch)
	switch {
	case mr.timesRevised() >= mostRevisions:
		return &limit{marker.LimitRevisions, fmt.Sprintf(
			"This change has been revised %d times, which is the most. The rest is left to a person.", mostRevisions)}
	case spentAll:
		return &limit{marker.LimitMoney,
			"This change has cost all that limits.usd_per_fix allows. The rest is left to a person, " +
				"unless that is raised."}
	case mr.now.AutoMerge:
		return autoMergeLimit()
	}
	return nil
}

func (r *Reviser) stopAt(ctx context.Context, mr *mergeRequest, reached *limit) error {
	return r.decline(ctx, mr, reached.why, job.Feedback{Token: reached.token})
}

// mayTry reports whether a revision for the feedback may start now, and if not says why.
func (r *Reviser) mayTry(ctx context.Context, mr *mergeRequest, feedback []job.Feedback) (bool, error) {
	tries, over := r.Ledger.TriesToAnswer(mr.now.Number, feedback), llm.OverForToday(ctx)
	switch {
	case tries.GivenUp:
		return false, r.decline(ctx, mr, fmt.Sprintf("autofixd tried %d times to act on this, and failed, "+
			"so it is left to a person. The summaries of its runs say why.", tries.Failures), feedback...)
	case tries.Next.After(r.Now()):
		r.hold(mr, fmt.Sprintf("the revision has failed %s, and is tried again after %s.",
			phrase.Count(tries.Broken, "time"), tries.Next.In(r.Location).Format("Mon 2 Jan 15:04")))
	case over != nil:
		r.hold(mr, over.Error())
	default:
		return true, nil
	}
	return false, nil
}

func (r *Reviser) hold(mr *mergeRequest, why string) {
	if !r.Quiet {
		r.tell(mr, job.ActionWaiting, "Its feedback waits for a later run: "+why)
	}
}

// timesRevised counts on the branch and in our replies, since a person can squash the one or delete the other.
func (mr *mergeRequest) timesRevised() int {
	commits, told := 0, map[marker.Key]bool{}
	for _, commit := range mr.branch.Commits {
		if base, _ := marker.ReadRevision(commit.Message); base != "" {
			commits++
		}
	}
	for _, key := range marker.Revision.Keys(mr.answered) {
		told[key] = true
	}
	return max(commits, len(told))
}
