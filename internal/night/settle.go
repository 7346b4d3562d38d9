package night

import (
	"context"

	"autofixd/internal/job"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

// settle looks for earlier work that shows only once an error's event and the
// remote's branches are known. It returns nil if the task needs a fix.
func (v *visit) settle(ctx context.Context, task job.Task) (*earlierWork, error) {
	if earlier, found := v.history.sameCause(task); found {
		return &earlier, nil
	}
	branch, err := v.strayBranch(ctx, task)
	if branch == "" {
		return nil, err
	}
	earlier := v.history.earlier(task.Error.Key, job.AlreadyHandled, "The branch "+branch+" already holds a fix for it.")
	if !v.history.awaitsMergeRequest(task.Error.Key) {
		return &earlier, nil
	}
	c := v.newCase()
	c.Task, c.Stage, c.Words = task, job.StageJudged, summarize.PlainWords(task, nil)
	c.Task.Branch = branch
	c.Verdict.Add(job.Reason{Code: job.EvidenceLost, Text: "A run pushed this fix and was stopped, and its evidence was lost with the data folder."})
	if err := v.out.saveCase(ctx, c, nil); err != nil {
		return nil, err
	}
	return &earlier, v.work(ctx, c)
}

// strayBranch returns a branch that holds our fix for the task but has no merge
// request, as is left when the data folder is lost.
func (v *visit) strayBranch(ctx context.Context, task job.Task) (string, error) {
	for attempt := 1; ; attempt++ {
		name := vcs.BranchName(task.Name, attempt)
		if _, used := v.history.onBranch(name); used {
			continue
		}
		if _, exists := v.history.branches[name]; !exists {
			return "", nil
		}
		tip, err := v.mirror.Fetch(ctx, name)
		if err != nil {
			return "", err
		}
		message, err := v.mirror.Message(tip.Commit)
		if err != nil {
			return "", err
		}
		if summarize.CommitFixes(message, task.Error.Key) {
			return name, nil
		}
	}
}

// claimCause returns the other project of the same repository that has taken up
// the task's cause in this run, if one has. Each has read the forge only once, so
// neither would see the other's work there.
func (v *visit) claimCause(task job.Task) (other string) {
	if task.Cause() == "" {
		return ""
	}
	v.shared.Lock()
	defer v.shared.Unlock()
	place := causeIn{v.project.Repo, task.Cause()}
	if other = v.claims[place]; other != "" && other != v.project.Name {
		return other
	}
	v.claims[place] = v.project.Name
	return ""
}

type causeIn struct {
	repo  string
	cause job.Key
}
