package night

import (
	"context"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

const forceHint = " `run --issue ID --force` tries it again."

// history is what has been done for a project. The forge is the record; the
// saved cases add what never reached it, and what a person has deleted there.
type history struct {
	// issues and mergeRequests hold the newest for each key.
	issues        map[job.Key]forge.Issue
	mergeRequests map[job.Key]forge.MergeRequest
	// allMergeRequests is oldest first.
	allMergeRequests []forge.MergeRequest
	cases            []*job.Case
	casesByKey       map[job.Key][]*job.Case
	// fates are by merge request address.
	fates map[string]job.Fate
	// revisions are by merge request, oldest first.
	revisions map[int][]*job.Case
	// branches are the remote's own, once the repository has been fetched.
	branches map[string]string
}

// recall reads the project's history. It also proves the forge's token before
// any money is spent.
func (v *visit) recall(ctx context.Context) error {
	job.Recordf(ctx, job.EventStep, "Looking for earlier work on the forge")
	authors, err := v.Store.Authors(ctx, v.project.Name)
	if err != nil {
		return err
	}
	record, err := v.out.forge.Survey(ctx, authors)
	if err != nil {
		return err
	}
	v.summary.Warning, v.project.Writer.Public = record.Warning, record.Public
	if err := v.Store.AddAuthor(ctx, v.project.Name, record.Author); err != nil {
		return err
	}
	revisions, err := v.Store.Revisions(ctx, v.project.Name)
	if err != nil {
		return err
	}
	cases, err := v.Store.Cases(ctx, v.project.Name)
	v.history = newHistory(record, cases, revisions)
	if err == nil {
		v.history.fates, err = v.Store.Fates(ctx, v.project.Name)
	}
	return err
}

func newHistory(record forge.Record, cases, revisions []*job.Case) *history {
	h := &history{
		issues: map[job.Key]forge.Issue{}, mergeRequests: map[job.Key]forge.MergeRequest{},
		cases: cases, casesByKey: map[job.Key][]*job.Case{}, revisions: map[int][]*job.Case{},
	}
	for _, c := range revisions {
		number := c.Task.Revision.MergeRequest
		h.revisions[number] = append(h.revisions[number], c)
	}
	for _, issue := range record.Issues {
		h.addIssue(issue)
	}
	for _, request := range record.MergeRequests {
		h.addMergeRequest(request)
	}
	for _, c := range cases {
		for _, covered := range c.Errors() {
			h.casesByKey[covered.Key] = append(h.casesByKey[covered.Key], c)
		}
	}
	return h
}

func (h *history) addIssue(issue forge.Issue) {
	for _, key := range issue.Keys {
		h.issues[key] = issue
	}
}

func (h *history) addMergeRequest(request forge.MergeRequest) {
	if _, known := h.onBranch(request.Branch); !known {
		h.allMergeRequests = append(h.allMergeRequests, request)
	}
	for _, key := range request.Keys {
		h.mergeRequests[key] = request
	}
}

// replace takes note of a merge request that has changed.
func (h *history) replace(request forge.MergeRequest) {
	for i, old := range h.allMergeRequests {
		if old.Number == request.Number {
			h.allMergeRequests[i] = request
		}
	}
	for key, old := range h.mergeRequests {
		if old.Number == request.Number {
			h.mergeRequests[key] = request
		}
	}
}

func (h *history) onBranch(branch string) (forge.MergeRequest, bool) {
	i := slices.IndexFunc(h.allMergeRequests, func(request forge.MergeRequest) bool { return request.Branch == branch })
	if i < 0 {
		return forge.MergeRequest{}, false
	}
	return h.allMergeRequests[i], true
}

// earlierWork is why an error is not taken up, and where to look.
type earlierWork struct {
	reason                    job.Reason
	issueURL, mergeRequestURL string
}

func (h *history) earlier(key job.Key, code job.ReasonCode, text string) earlierWork {
	return earlierWork{job.Reason{Code: code, Text: text + forceHint}, h.issues[key].URL, h.mergeRequests[key].URL}
}

// handled reports whether an error has had its issue or merge request.
func (h *history) handled(key job.Key) (earlierWork, bool) {
	request, proposed := h.mergeRequests[key]
	_, filed := h.issues[key]
	switch {
	case h.returned(key):
		return earlierWork{}, false
	case proposed && request.Withdrawn():
		return h.earlier(key, job.AlreadyHandled, "Its merge request was closed because the base passes its test."), true
	case proposed && request.State == forge.Closed:
		return h.earlier(key, job.Declined, "A person closed its merge request."), true
	case proposed:
		return h.earlier(key, job.AlreadyHandled, "It already has a merge request."), true
	case filed && !h.awaitsMergeRequest(key):
		return h.earlier(key, job.AlreadyHandled, "It already has an issue."), true
	case slices.ContainsFunc(h.casesByKey[key], func(c *job.Case) bool { return c.Stage == job.StagePublished }):
		return h.earlier(key, job.AlreadyHandled, "An earlier run handled it."), true
	}
	return earlierWork{}, false
}

// awaitsMergeRequest reports whether an open issue was meant to get a merge
// request that never came.
func (h *history) awaitsMergeRequest(key job.Key) bool {
	_, proposed := h.mergeRequests[key]
	issue := h.issues[key]
	return h.returned(key) || !proposed && issue.Open && slices.Contains(issue.Keys, key.FixKey())
}

// sameCause reports whether another error with the task's cause is in people's
// hands. A cause that was merged or dismissed and is back needs a new look.
func (h *history) sameCause(task job.Task) (earlierWork, bool) {
	cause := task.Cause()
	request, proposed := h.mergeRequests[cause]
	switch {
	case slices.ContainsFunc(h.resumable(), func(c *job.Case) bool { return cause != "" && c.Task.Cause() == cause }):
		return h.earlier(cause, job.SameCause, "The fix for an error with the same cause is waiting to be published."), true
	case proposed && request.State == forge.Closed && !request.Withdrawn():
		return h.earlier(cause, job.Declined, "A person closed the merge request for an error with the same cause."), true
	case proposed && request.State == forge.Opened, !proposed && h.issues[cause].Open && !h.awaitsMergeRequest(task.Error.Key):
		return h.earlier(cause, job.SameCause, "An error of the same type at the same place is already open."), true
	}
	return earlierWork{}, false
}

func (h *history) resumable() []*job.Case {
	return slices.DeleteFunc(slices.Clone(h.cases), func(c *job.Case) bool { return !c.Stage.Resumable() })
}

// waiting leaves out the merge requests of other projects in the same repository.
func (h *history) waiting(project string) []job.Waiting {
	var waiting []job.Waiting
	for _, request := range h.allMergeRequests {
		if request.State == forge.Opened && !job.ForOtherProject(request.Keys, project) {
			waiting = append(waiting, job.Waiting{Title: request.Title, URL: request.URL, Draft: request.Draft, Reviewers: request.Reviewers, Since: request.Created})
		}
	}
	return waiting
}

// freeBranch returns the first name that no branch has and no merge request has had.
func (h *history) freeBranch(shortID string) string {
	for attempt := 1; ; attempt++ {
		name := vcs.BranchName(shortID, attempt)
		_, exists := h.branches[name]
		if _, used := h.onBranch(name); !exists && !used {
			return name
		}
	}
}
