package gitlab

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

// ListOwn implements forge.Forge. Anyone can paste a marker, so it counts only
// from an account of ours, or with our label from an author who may write here.
// The second way finds the work of a token that has been replaced and forgotten.
func (f *Forge) ListOwn(ctx context.Context, formerAuthors []string) (forge.Record, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	f.formerAuthors = nil
	for _, author := range formerAuthors {
		// One that is no number is from another kind of forge.
		if id, err := strconv.ParseInt(author, 10, 64); err == nil && id > 0 {
			f.formerAuthors = append(f.formerAuthors, id)
		}
	}
	if err := f.connect(ctx); err != nil {
		return forge.Record{}, err
	}
	warning, err := f.checkAccess(ctx)
	if err != nil {
		return forge.Record{}, err
	}
	issues, err := f.ourIssues(ctx)
	if err != nil {
		return forge.Record{}, err
	}
	requests, err := f.ourMergeRequests(ctx)
	if err != nil {
		return forge.Record{}, err
	}
	record := forge.Record{
		Author: strconv.FormatInt(f.user.ID, 10), Email: cmp.Or(f.user.CommitEmail, f.user.Email),
		Warning: warning, Public: f.public(),
		IssuesOff: f.issuesOff(),
	}
	for _, issue := range issues {
		record.Issues = append(record.Issues, toIssue(issue))
	}
	for _, request := range requests {
		record.MergeRequests = append(record.MergeRequests, toMergeRequest(request))
	}
	return record, nil
}

// filter narrows a listing; a nil field does not.
type filter struct {
	author, notAuthor *int64
	labels            *api.LabelOptions
	branch            *string
}

// filters are the listings that hold our work between them: one for each account,
// since people remove labels, and one for the label.
func (f *Forge) filters() []filter {
	filters := []filter{{labels: &api.LabelOptions{forge.Label}, notAuthor: &f.user.ID}}
	for _, author := range f.accounts() {
		filters = append(filters, filter{author: &author})
	}
	return filters
}

func (f *Forge) accounts() []int64 {
	return slices.Compact(slices.Sorted(slices.Values(append([]int64{f.user.ID}, f.formerAuthors...))))
}

func (f *Forge) ourIssues(ctx context.Context) ([]*api.Issue, error) {
	if f.issuesOff() {
		return nil, nil
	}
	var ours []*api.Issue
	trust := f.newTrust()
	for _, filter := range f.filters() {
		// Oldest first, so that an issue opened meanwhile moves none to another page.
		issues, err := list[api.Issue](ctx, f, "list issues", "issues", &api.ListProjectIssuesOptions{
			ListOptions: api.ListOptions{PerPage: pageSize}, State: new("all"), Sort: new("asc"),
			AuthorID: filter.author, NotAuthorID: filter.notAuthor, Labels: filter.labels,
		})
		if err != nil {
			return nil, err
		}
		for _, issue := range issues {
			if issue.Author == nil || len(marker.Keys(issue.Description)) == 0 {
				continue
			}
			trusted, err := trust(ctx, issue.Author.ID, issue.Author.Username)
			if err != nil {
				return nil, err
			}
			if trusted {
				ours = append(ours, issue)
			}
		}
	}
	return byNumber(ours, func(issue *api.Issue) int64 { return issue.IID }), nil
}

// ourMergeRequests need not ask about authors: only someone who may push can open
// a merge request from the project's own branch.
func (f *Forge) ourMergeRequests(ctx context.Context) ([]*api.BasicMergeRequest, error) {
	var ours []*api.BasicMergeRequest
	for _, filter := range f.filters() {
		requests, err := f.mergeRequests(ctx, filter)
		if err != nil {
			return nil, err
		}
		ours = append(ours, slices.DeleteFunc(requests, func(r *api.BasicMergeRequest) bool { return !marked(r) })...)
	}
	return byNumber(ours, func(request *api.BasicMergeRequest) int64 { return request.IID }), nil
}

func marked(request *api.BasicMergeRequest) bool { return len(marker.Keys(request.Description)) > 0 }

// mergeRequests leaves out those from forks, which may use our branch names.
func (f *Forge) mergeRequests(ctx context.Context, filter filter) ([]*api.BasicMergeRequest, error) {
	requests, err := list[api.BasicMergeRequest](ctx, f, "list merge requests", "merge_requests",
		&api.ListProjectMergeRequestsOptions{
			ListOptions: api.ListOptions{PerPage: pageSize}, State: new("all"), Sort: new("asc"),
			AuthorID: filter.author, NotAuthorID: filter.notAuthor, Labels: filter.labels, SourceBranch: filter.branch,
		})
	return slices.DeleteFunc(requests, func(r *api.BasicMergeRequest) bool {
		return r.SourceProjectID != f.project.ID
	}), err
}

func byNumber[T any](items []T, number func(T) int64) []T {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(number(a), number(b)) })
	return slices.CompactFunc(items, func(a, b T) bool { return number(a) == number(b) })
}

func toIssue(issue *api.Issue) forge.Issue {
	return forge.Issue{
		Number: int(issue.IID), URL: issue.WebURL, Title: issue.Title, Open: issue.State != "closed",
		Keys: marker.Keys(issue.Description), Created: *cmp.Or(issue.CreatedAt, &time.Time{}),
	}
}

func toMergeRequest(request *api.BasicMergeRequest) forge.MergeRequest {
	state := forge.State(request.State)
	if state != forge.Merged && state != forge.Closed {
		state = forge.Opened // or "locked", for the moment that a merge takes
	}
	people := request.Reviewers
	if len(people) == 0 {
		people = request.Assignees
	}
	var reviewers []string
	for _, person := range people {
		if person != nil {
			reviewers = append(reviewers, person.Username)
		}
	}
	mergeCommit := ""
	if state == forge.Merged {
		// A fast-forward makes no merge commit.
		mergeCommit = cmp.Or(request.MergeCommitSHA, request.SquashCommitSHA, request.SHA)
	}
	return forge.MergeRequest{
		Merged: *cmp.Or(request.MergedAt, &time.Time{}), MergeCommit: mergeCommit,
		Number: int(request.IID), URL: request.WebURL, Title: request.Title, Branch: request.SourceBranch,
		State: state, Draft: request.Draft, Keys: marker.Keys(request.Description), Reviewers: reviewers,
		Created: *cmp.Or(request.CreatedAt, &time.Time{}),
	}
}
