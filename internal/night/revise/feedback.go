package revise

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

const (
	commentLimit = 6000
	logLimit     = 8000
	// mostComments and mostLogs bound one revision's prompt. Further comments wait for the next.
	mostComments = 50
	mostLogs     = 3
)

var (
	colours    = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	hiddenText = regexp.MustCompile(`<!--.*?-->`)
)

// feedback is all that has had no answer. It is redacted here, before anything else sees it.
func (r *Reviser) feedback(ctx context.Context, mr *mergeRequest) (_ []job.Feedback, err error) {
	feedback := r.comments(mr)
	if mr.now.Head != mr.tip {
		return feedback, nil // the forge has not caught up with a push
	}
	// The forge's word can be stale, so it counts only if both sides have changed a file.
	if mr.now.Conflict && len(mr.clashes) > 0 {
		return append(feedback, mr.unanswered(mr.conflict())...), nil
	}
	red := job.Feedback{Kind: marker.Pipeline, Token: marker.Pipeline.Key(mr.tip)}
	// Whoever pushed last is at work on the branch, and its pipeline is theirs.
	if slices.Contains(mr.answered, red.Token) || !mr.isOurs(mr.branch.Commits[0]) {
		return feedback, nil
	}
	mr.red, err = r.turnedRed(ctx, mr)
	if err != nil || len(mr.red) == 0 {
		return feedback, err
	}
	return append(feedback, red), nil
}

func (mr *mergeRequest) conflict() job.Feedback {
	at := mr.tip
	if !mr.untouched {
		at = mr.branch.Fork // one reply, however often the person pushes
	}
	return job.Feedback{Kind: marker.Conflict, Token: marker.Conflict.Key(at)}
}

// withLogs is a step of its own, so that feedback which waits costs no download in each run.
func (r *Reviser) withLogs(ctx context.Context, mr *mergeRequest, feedback []job.Feedback) ([]job.Feedback, error) {
	i := slices.Index(job.Tokens(feedback), marker.Pipeline.Key(mr.tip))
	if i < 0 {
		return feedback, nil
	}
	for _, failed := range mr.red[:min(len(mr.red), mostLogs)] {
		log, err := r.Forge.Log(ctx, failed)
		if err != nil {
			return nil, err
		}
		feedback[i].Text += r.Scrubber.Middle("Job "+failed.Name+":\n"+colours.ReplaceAllString(log, ""),
			logLimit) + "\n"
	}
	return feedback, nil
}

// comments gives each what its thread had said. Those in no thread share the
// conversation, which only the first of them is given.
func (r *Reviser) comments(mr *mergeRequest) (feedback []job.Feedback) {
	threads := map[string]string{}
	for _, comment := range mr.now.Comments {
		token, before := marker.Comment.Key(comment.ID), threads[comment.Thread]
		speaker := "Reviewer: "
		if comment.Ours {
			speaker = "You: "
		}
		threads[comment.Thread] += speaker + strings.TrimSpace(hiddenText.ReplaceAllString(comment.Body, "")) + "\n"
		settled := comment.Ours || comment.Resolved || slices.Contains(mr.answered, token)
		if settled || comment.AsksNothing() || len(feedback) == mostComments {
			continue
		}
		if comment.Thread == "" && slices.ContainsFunc(feedback, func(point job.Feedback) bool {
			return point.Thread == ""
		}) {
			before = ""
		}
		feedback = append(feedback, job.Feedback{
			Kind: marker.Comment, Token: token, Thread: comment.Thread, URL: comment.URL,
			File: comment.File, Line: comment.Line, Internal: comment.Internal,
			Text: r.Scrubber.Middle(comment.Body, commentLimit), Before: r.Scrubber.Middle(before, commentLimit),
		})
	}
	return feedback
}

// asked is all that the team has wanted of the change, in this revision or before it.
// It leaves out internal comments, since it is for the review, whose reason is posted.
func (r *Reviser) asked(mr *mergeRequest) string {
	var wishes []string
	for _, commit := range slices.Backward(mr.branch.Commits) {
		if !mr.isOurs(commit) {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			wishes = append(wishes, "A reviewer's own commit: "+subject)
		}
	}
	for _, comment := range mr.now.Comments {
		if !comment.Ours && !comment.Internal {
			wishes = append(wishes, comment.Body)
		}
	}
	return r.Scrubber.Middle(strings.Join(wishes, "\n\n"), 2*commentLimit)
}

// turnedRed lists the jobs that fail by their own script with the change, and
// neither where the branch left the base nor on the base's tip. While a pipeline
// runs, that cannot be told yet.
func (r *Reviser) turnedRed(ctx context.Context, mr *mergeRequest) ([]forge.FailedJob, error) {
	jobs := byOwnScript(mr.now.Pipeline)
	for _, commit := range slices.Compact([]string{mr.branch.Fork, mr.target.Commit}) {
		if len(jobs) == 0 || mr.now.Pipeline.Running {
			return nil, nil
		}
		base, err := r.Forge.Pipeline(ctx, commit)
		// A busy base nearly always has a pipeline running on its tip.
		if err != nil || base.Running && commit == mr.branch.Fork {
			return nil, err
		}
		jobs = slices.DeleteFunc(jobs, func(failed forge.FailedJob) bool {
			return slices.ContainsFunc(byOwnScript(base), func(old forge.FailedJob) bool {
				return old.Name == failed.Name
			})
		})
	}
	return jobs, nil
}

func byOwnScript(pipeline forge.Pipeline) []forge.FailedJob {
	return slices.DeleteFunc(slices.Clone(pipeline.Failed), func(failed forge.FailedJob) bool {
		return failed.Infrastructure
	})
}

func (mr *mergeRequest) unanswered(feedback ...job.Feedback) []job.Feedback {
	return slices.DeleteFunc(slices.Clone(feedback), func(point job.Feedback) bool {
		return slices.Contains(mr.answered, point.Token)
	})
}

// owed is the feedback that the branch's tip was made for and that has had no
// reply, as is left when a run is killed and the data folder lost.
func (mr *mergeRequest) owed(open []job.Feedback) (owed []job.Feedback) {
	_, answers := marker.ReadRevision(mr.branch.Commits[0].Message)
	for _, token := range answers {
		if i := slices.Index(job.Tokens(open), token); i >= 0 {
			owed = append(owed, open[i])
			continue
		}
		for _, kind := range []marker.Kind{marker.Pipeline, marker.Conflict} {
			if kind.In(token) != "" {
				owed = append(owed, job.Feedback{Kind: kind, Token: token})
			}
		}
	}
	return mr.unanswered(owed...)
}

// leaveConflict takes a conflict out of the feedback if the branch is not ours alone, and says so.
func (r *Reviser) leaveConflict(
	ctx context.Context, mr *mergeRequest, feedback []job.Feedback,
) ([]job.Feedback, error) {
	i := slices.IndexFunc(feedback, func(point job.Feedback) bool { return point.Kind == marker.Conflict })
	if i < 0 || mr.untouched {
		return feedback, nil
	}
	err := r.decline(ctx, mr, "The branch holds someone else's commit, so autofixd leaves the conflict to a person.",
		feedback[i])
	return slices.Delete(feedback, i, i+1), err
}
