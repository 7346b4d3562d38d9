package ledger

import (
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// Public reports whether people outside the team can read the repository.
func (l *Ledger) Public() bool { return l.record.Public }

// IssuesOff reports whether the forge takes no issues.
func (l *Ledger) IssuesOff() bool { return l.record.IssuesOff }

// AccountEmail is the address of the token's account, if the forge tells it.
func (l *Ledger) AccountEmail() string { return l.record.Email }

// ForgeWarning is what a person must see to before it stops a run, or empty.
func (l *Ledger) ForgeWarning() string { return l.record.Warning }

// Issue returns the newest issue that carries a key.
func (l *Ledger) Issue(key marker.Key) (forge.Issue, bool) {
	issue, found := l.issues[key]
	return issue, found
}

// MergeRequest returns the newest merge request that carries a key.
func (l *Ledger) MergeRequest(key marker.Key) (forge.MergeRequest, bool) {
	request, found := l.mergeRequests[key]
	return request, found
}

// AllMergeRequests returns those of every project in the repository, oldest first.
func (l *Ledger) AllMergeRequests() []forge.MergeRequest { return slices.Clone(l.record.MergeRequests) }

// OwnMergeRequests leaves out those of other projects.
func (l *Ledger) OwnMergeRequests() []forge.MergeRequest {
	return slices.DeleteFunc(l.AllMergeRequests(), func(request forge.MergeRequest) bool {
		return marker.ForOtherProject(request.Keys, l.settings.Project)
	})
}

// OnBranch returns the merge request that a branch has or had.
func (l *Ledger) OnBranch(branch string) (forge.MergeRequest, bool) {
	for _, request := range l.record.MergeRequests {
		if request.Branch == branch {
			return request, true
		}
	}
	return forge.MergeRequest{}, false
}

// Waiting returns the project's open merge requests.
func (l *Ledger) Waiting() (waiting []job.Waiting) {
	for _, request := range l.OwnMergeRequests() {
		if request.State == forge.Opened {
			waiting = append(waiting, job.Waiting{
				Title: request.Title, URL: request.URL, Draft: request.Draft, Reviewers: request.Reviewers,
				Since: request.Created, Keys: request.Keys,
			})
		}
	}
	return waiting
}

// AddIssue records an issue that the forge has.
func (l *Ledger) AddIssue(issue forge.Issue) {
	for _, key := range issue.Keys {
		l.issues[key] = issue
	}
}

// IssueReopened records that an issue is open again.
func (l *Ledger) IssueReopened(number int) {
	for key, issue := range l.issues {
		if issue.Number == number {
			issue.Open = true
			l.issues[key] = issue
		}
	}
}

// AddMergeRequest records a merge request that the forge has.
func (l *Ledger) AddMergeRequest(request forge.MergeRequest) {
	if _, known := l.OnBranch(request.Branch); !known {
		l.record.MergeRequests = append(l.record.MergeRequests, request)
	}
	for _, key := range request.Keys {
		l.mergeRequests[key] = request
	}
}

// MergeRequestChanged records how a merge request stands now.
func (l *Ledger) MergeRequestChanged(request forge.MergeRequest) {
	for i, old := range l.record.MergeRequests {
		if old.Number == request.Number {
			l.record.MergeRequests[i] = request
		}
	}
	for key, old := range l.mergeRequests {
		if old.Number == request.Number {
			l.mergeRequests[key] = request
		}
	}
}

// BranchUsed reports whether a branch has or had a merge request.
func (l *Ledger) BranchUsed(branch string) bool {
	_, used := l.OnBranch(branch)
	return used
}
