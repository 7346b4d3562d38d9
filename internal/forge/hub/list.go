package hub

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// ListOwn implements forge.Forge. Anyone can paste a marker, so it counts only
// from an account of ours, or with our label from an author who may write here.
// The second way finds the work of an account that has been replaced and forgotten.
func (f *Forge) ListOwn(ctx context.Context, formerAuthors []string) (forge.Record, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if err := f.connect(ctx); err != nil {
		return forge.Record{}, err
	}
	f.formerAuthors = nil
	for _, author := range formerAuthors {
		var former user
		rest, here := strings.CutPrefix(author, f.root+" ")
		if _, err := fmt.Sscan(rest, &former.ID, &former.Login); here && err == nil && former.ID != f.user.ID {
			f.formerAuthors = append(f.formerAuthors, former)
		}
	}
	warning, err := f.checkAccess(ctx)
	if err != nil {
		return forge.Record{}, err
	}
	posts, err := f.ourPosts(ctx)
	if err != nil {
		return forge.Record{}, err
	}
	// A listing goes by an account's name and trust by its id, which means nothing on another server.
	record := forge.Record{
		Author: fmt.Sprint(f.root, " ", f.user.ID, " ", f.user.Login), Warning: warning, Public: !f.repo.Private,
		Email: f.email, IssuesOff: f.issuesOff(),
	}
	var pulls []int
	for _, ours := range posts {
		if ours.Pull != nil {
			pulls = append(pulls, ours.Number)
		} else if !f.issuesOff() {
			record.Issues = append(record.Issues, ours.issue())
		}
	}
	if record.MergeRequests, err = f.mergeRequests(ctx, pulls); err != nil {
		return forge.Record{}, err
	}
	return record, nil
}

// ourPosts returns our issues and pull requests, oldest first. It takes a listing
// for each account, since people remove labels, and one for the label.
func (f *Forge) ourPosts(ctx context.Context) ([]post, error) {
	listing := func(filter, value string) ([]post, error) {
		return list[post](ctx, f, f.get("list issues", "/issues", url.Values{"state": {"all"}, filter: {value}}))
	}
	posts, err := listing("labels", forge.Label)
	if err != nil {
		return nil, err
	}
	// Gitea ignores the filter until the label exists.
	posts = slices.DeleteFunc(posts, func(p post) bool { return !p.has(forge.Label) })
	for _, account := range f.accounts() {
		more, err := listing(f.creator, account.Login)
		gone := account != f.user && refusedWith(err, http.StatusNotFound, http.StatusUnprocessableEntity)
		if err != nil && !gone {
			return nil, err
		}
		posts = append(posts, more...)
	}
	ours := map[int]post{}
	trust := f.newTrust()
	for _, found := range posts {
		if len(marker.Keys(found.Body)) == 0 {
			continue
		}
		trusted, err := trust(ctx, found.Author)
		if err != nil {
			return nil, err
		}
		if trusted {
			ours[found.Number] = found
		}
	}
	return slices.SortedFunc(maps.Values(ours), func(a, b post) int { return cmp.Compare(a.Number, b.Number) }), nil
}

// mergeRequests reads the pull requests with those numbers, given in rising order,
// and leaves out any from a fork. Only their own listing names their branches.
func (f *Forge) mergeRequests(ctx context.Context, numbers []int) ([]forge.MergeRequest, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	pulls, missing := map[int]pull{}, slices.Clone(numbers)
	_, err := listUntil(ctx, f, f.get("list pull requests", "/pulls", url.Values{"state": {"all"}}), func(p pull) bool {
		if i, ours := slices.BinarySearch(missing, p.Number); ours {
			pulls[p.Number], missing = p, slices.Delete(missing, i, i+1)
		}
		return len(missing) == 0
	})
	if err != nil {
		return nil, err
	}
	if len(missing) > 0 {
		return nil, &job.Problem{Kind: job.Transient,
			Cause:  fmt.Sprintf("%s's list of pull requests in %s lacks #%d", f.service, f.path, missing[0]),
			Remedy: "The next run tries again."}
	}
	var requests []forge.MergeRequest
	for _, number := range numbers {
		if found := pulls[number]; found.Head.Repo.ID == f.repo.ID {
			requests = append(requests, f.mergeRequest(found))
		}
	}
	return requests, nil
}

func (f *Forge) accounts() []user { return append([]user{f.user}, f.formerAuthors...) }

// newTrust returns a test of whether an author's marker counts. It asks the
// server about each author once.
func (f *Forge) newTrust() func(context.Context, user) (bool, error) {
	known := map[int64]bool{}
	for _, account := range f.accounts() {
		known[account.ID] = true
	}
	return func(ctx context.Context, author user) (bool, error) {
		trusted, asked := known[author.ID]
		if asked || !author.whole() {
			return trusted, nil
		}
		trusted, err := f.dialect.mayWrite(ctx, author)
		known[author.ID] = trusted
		return trusted, err
	}
}
