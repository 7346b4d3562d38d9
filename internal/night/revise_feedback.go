package night

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

const (
	commentLimit = 6000
	logLimit     = 8000
	// mostComments and mostLogs bound one revision's prompt. Further comments wait for the next.
	mostComments = 50
	mostLogs     = 3
)

var (
	colours       = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	hiddenMarkers = regexp.MustCompile(`<!--.*?-->`)
)

// feedback is all that has had no answer. It is redacted here, before anything else sees it.
func (r *reviser) feedback(ctx context.Context) ([]job.Feedback, error) {
	feedback := r.comments()
	if r.Head != r.tip {
		return feedback, nil // the forge has not caught up with a push
	}
	conflict, err := r.conflict()
	if err != nil || conflict != nil {
		return append(feedback, r.unanswered(conflict)...), err
	}
	red := job.Feedback{Kind: job.FeedbackPipeline, Token: job.FeedbackPipeline.Token(r.tip)}
	// Whoever pushed last is at work on the branch, and its pipeline is theirs.
	if slices.Contains(r.answered, red.Token) || r.errorKey(r.offshoot.Commits[0]) == "" {
		return feedback, nil
	}
	if r.red, err = r.turnedRed(ctx); err != nil || len(r.red) == 0 {
		return feedback, err
	}
	return append(feedback, red), nil
}

// conflict returns one point or none. The forge's word can be stale, so it
// counts only if both sides have changed a file.
func (r *reviser) conflict() ([]job.Feedback, error) {
	if !r.Conflict {
		return nil, nil
	}
	if clashes, err := r.clashes(); err != nil || len(clashes) == 0 {
		return nil, err
	}
	at := r.tip
	if !r.untouched() {
		at = r.offshoot.Fork // one note, however often the person pushes
	}
	return []job.Feedback{{Kind: job.FeedbackConflict, Token: job.FeedbackConflict.Token(at)}}, nil
}

// withLogs is a step of its own, so that feedback which waits costs no download in each run.
func (r *reviser) withLogs(ctx context.Context, feedback []job.Feedback) ([]job.Feedback, error) {
	i := slices.Index(tokens(feedback), job.FeedbackPipeline.Token(r.tip))
	if i < 0 {
		return feedback, nil
	}
	for _, failed := range r.red[:min(len(r.red), mostLogs)] {
		log, err := r.out.follower.Log(ctx, failed)
		if err != nil {
			return nil, err
		}
		feedback[i].Text += r.Scrubber.Middle("Job "+failed.Name+":\n"+colours.ReplaceAllString(log, ""), logLimit) + "\n"
	}
	return feedback, nil
}

// comments gives each what its thread had said. Those in no thread share the
// conversation, which only the first of them is given.
func (r *reviser) comments() (feedback []job.Feedback) {
	threads := map[string]string{}
	for _, comment := range r.Comments {
		token, before := job.FeedbackComment.Token(comment.ID), threads[comment.Thread]
		speaker := "Reviewer: "
		if comment.Ours {
			speaker = "You: "
		}
		threads[comment.Thread] += speaker + strings.TrimSpace(hiddenMarkers.ReplaceAllString(comment.Body, "")) + "\n"
		if comment.Ours || comment.Resolved || strings.TrimSpace(comment.Body) == "" || slices.Contains(r.answered, token) || len(feedback) == mostComments {
			continue
		}
		if comment.Thread == "" && slices.ContainsFunc(feedback, func(point job.Feedback) bool { return point.Thread == "" }) {
			before = ""
		}
		feedback = append(feedback, job.Feedback{
			Kind: job.FeedbackComment, Token: token, Thread: comment.Thread, URL: comment.URL, File: comment.File, Line: comment.Line, Internal: comment.Internal,
			Text: r.Scrubber.Middle(comment.Body, commentLimit), Before: r.Scrubber.Middle(before, commentLimit),
		})
	}
	return feedback
}

// asked is all that the team has wanted of the change, in this revision or before it.
// It leaves out internal notes, since it is for the review, whose reason is posted.
func (r *reviser) asked() string {
	var wishes []string
	for _, commit := range slices.Backward(r.offshoot.Commits) {
		if r.errorKey(commit) == "" {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			wishes = append(wishes, "A reviewer's own commit: "+subject)
		}
	}
	for _, comment := range r.Comments {
		if !comment.Ours && !comment.Internal {
			wishes = append(wishes, comment.Body)
		}
	}
	return r.Scrubber.Middle(strings.Join(wishes, "\n\n"), 2*commentLimit)
}

// turnedRed lists the jobs that fail by their own script with the change, and
// neither where the branch left the base nor on the base's tip. While a pipeline
// runs, that cannot be told yet.
func (r *reviser) turnedRed(ctx context.Context) ([]forge.FailedJob, error) {
	jobs := slices.DeleteFunc(slices.Clone(r.Pipeline.Failed), func(failed forge.FailedJob) bool { return failed.Infrastructure })
	for _, commit := range slices.Compact([]string{r.offshoot.Fork, r.base.Commit}) {
		if len(jobs) == 0 || r.Pipeline.Running {
			return nil, nil
		}
		base, err := r.out.follower.Pipeline(ctx, commit)
		// A busy base nearly always has a pipeline running on its tip.
		if err != nil || base.Running && commit == r.offshoot.Fork {
			return nil, err
		}
		jobs = slices.DeleteFunc(jobs, func(failed forge.FailedJob) bool {
			return slices.ContainsFunc(base.Failed, func(old forge.FailedJob) bool { return old.Name == failed.Name && !old.Infrastructure })
		})
	}
	return jobs, nil
}

func (r *reviser) unanswered(feedback []job.Feedback) []job.Feedback {
	return slices.DeleteFunc(slices.Clone(feedback), func(point job.Feedback) bool { return slices.Contains(r.answered, point.Token) })
}

// owed is the feedback that the branch's tip was made for and that has had no
// reply, as is left when a run is killed and the data folder lost.
func (r *reviser) owed(open []job.Feedback) (owed []job.Feedback) {
	_, answers := job.ReadRevision(r.offshoot.Commits[0].Message)
	for _, token := range answers {
		kind, _, _ := strings.Cut(string(token), "/")
		if i := slices.Index(tokens(open), token); i >= 0 {
			owed = append(owed, open[i])
		} else if kind := job.FeedbackKind(kind); kind == job.FeedbackPipeline || kind == job.FeedbackConflict {
			owed = append(owed, job.Feedback{Kind: kind, Token: token})
		}
	}
	return r.unanswered(owed)
}

// leaveConflict takes a conflict out of the feedback if the branch is not ours alone, and says so.
func (r *reviser) leaveConflict(ctx context.Context, feedback []job.Feedback) ([]job.Feedback, error) {
	i := slices.IndexFunc(feedback, func(point job.Feedback) bool { return point.Kind == job.FeedbackConflict })
	if i < 0 || r.untouched() {
		return feedback, nil
	}
	err := r.decline(ctx, "The branch holds someone else's commit, so autofixd leaves the conflict to a person.", feedback[i])
	return slices.Delete(feedback, i, i+1), err
}

// untouched reports whether every commit on the branch is ours. One that a
// person amends or rebases keeps its message, but gets another committer.
func (r *reviser) untouched() bool {
	return !slices.ContainsFunc(r.offshoot.Commits, func(commit vcs.OwnCommit) bool {
		return commit.CommitterEmail != r.project.AuthorEmail || r.errorKey(commit) == ""
	})
}

// errorKey is the merge request's error that a commit of ours names, or empty.
func (r *reviser) errorKey(commit vcs.OwnCommit) job.Key {
	for _, key := range r.Keys {
		if summarize.CommitFixes(commit.Message, key) {
			return key
		}
	}
	return ""
}

func tokens(feedback []job.Feedback) (keys []job.Key) {
	for _, point := range feedback {
		keys = append(keys, point.Token)
	}
	return keys
}
