package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// connected runs a write alone, and after the repository has been read.
func (f *Forge) connected(ctx context.Context, write func() error) error {
	f.busy.Lock()
	defer f.busy.Unlock()
	if f.repo == nil {
		if err := f.connect(ctx); err != nil {
			return err
		}
	}
	return write()
}

func (f *Forge) ourLabels() []string { return append([]string{forge.Label}, f.settings.Labels...) }

// OpenIssue implements forge.Forge.
func (f *Forge) OpenIssue(ctx context.Context, issue forge.NewIssue) (opened forge.Issue, err error) {
	body, err := marker.Add(issue.Body, issue.Token)
	if err != nil {
		return forge.Issue{}, err
	}
	var labels []labelRef
	find := func() (*post, error) {
		posts, err := f.ourPosts(ctx)
		i := slices.IndexFunc(posts, func(old post) bool {
			return old.Pull == nil && marker.Carries(old.Body, issue.Token)
		})
		if i >= 0 {
			return &posts[i], nil
		}
		if err == nil {
			labels, err = f.dialect.labels(ctx, f.ourLabels()...)
		}
		return nil, err
	}
	err = f.connected(ctx, func() error {
		found, err := forge.Once(ctx, f.settings.Retry, find, func() (*post, error) {
			return create[post](ctx, f, posting(f, "open an issue", "/issues", issueForm{issue.Title, body, labels}))
		})
		if err == nil {
			opened = found.issue()
		}
		return err
	})
	return opened, err
}

// Comment implements forge.Forge.
func (f *Forge) Comment(ctx context.Context, issue int, token marker.Key, body string) error {
	body, err := marker.Add(body, token)
	if err != nil {
		return err
	}
	return f.connected(ctx, func() error { return f.commentOnce(ctx, issue, token, body, func() error { return nil }) })
}

// CommentWithLabel implements forge.Forge. The label is set first, so that a note which is
// found proves that all is done.
func (f *Forge) CommentWithLabel(ctx context.Context, note forge.LabelledComment) error {
	return f.connected(ctx, func() error {
		body, err := note.Marked(!f.repo.Private)
		if err != nil {
			return err
		}
		return f.commentOnce(ctx, note.MergeRequest, note.Token, body, func() error { return f.relabel(ctx, note) })
	})
}

// commentOnce calls first if the comment is yet to be made.
func (f *Forge) commentOnce(ctx context.Context, number int, token marker.Key, body string, first func() error) error {
	path := fmt.Sprintf("/issues/%d/comments", number)
	find := func() (*comment, error) {
		comments, err := list[comment](ctx, f, f.get(fmt.Sprintf("read #%d", number), path, nil))
		if err != nil {
			return nil, err
		}
		trust := f.newTrust()
		for _, old := range comments {
			if !marker.Carries(old.Body, token) {
				continue
			}
			if trusted, err := trust(ctx, old.Author); trusted || err != nil {
				return &old, err
			}
		}
		return nil, first()
	}
	_, err := forge.Once(ctx, f.settings.Retry, find, func() (*comment, error) {
		return create[comment](ctx, f, posting(f, fmt.Sprintf("comment on #%d", number), path, commentForm{body}))
	})
	return err
}

// relabel names only our two labels, since a whole list would replace people's.
func (f *Forge) relabel(ctx context.Context, note forge.LabelledComment) error {
	number := note.MergeRequest
	request, err := read[pull](ctx, f, f.get(fmt.Sprintf("read #%d", number), fmt.Sprintf("/pulls/%d", number), nil))
	if err != nil {
		return err
	}
	if note.Replaces != "" && request.has(note.Replaces) {
		old, err := f.dialect.labels(ctx, note.Replaces)
		if err != nil {
			return err
		}
		remove := f.get(fmt.Sprintf("label #%d", number),
			fmt.Sprintf("/issues/%d/labels/%s", number, old[0].inPath()), nil)
		remove.method = http.MethodDelete
		if _, err := f.insist(ctx, remove); err != nil && !refusedWith(err, http.StatusNotFound) {
			return err
		}
	}
	if note.Label == "" {
		return nil
	}
	return f.addLabels(ctx, number, note.Label)
}

func (f *Forge) addLabels(ctx context.Context, number int, names ...string) error {
	labels, err := f.dialect.labels(ctx, names...)
	if err == nil {
		_, err = f.insist(ctx,
			posting(f, fmt.Sprintf("label #%d", number), fmt.Sprintf("/issues/%d/labels", number), labelsForm{labels}))
	}
	return err
}

// OpenMergeRequest implements forge.Forge.
func (f *Forge) OpenMergeRequest(
	ctx context.Context, request forge.NewMergeRequest,
) (opened forge.MergeRequest, err error) {
	if request.Branch == "" {
		return forge.MergeRequest{}, errors.New("a merge request needs a branch")
	}
	err = f.connected(ctx, func() error {
		found, err := forge.Once(ctx, f.settings.Retry,
			func() (*pull, error) { return f.pullFrom(ctx, request) },
			func() (*pull, error) { return f.dialect.createPull(ctx, request) })
		if err != nil {
			return err
		}
		opened = f.mergeRequest(*found)
		if found.Author.ID != f.user.ID || opened.State != forge.Opened || found.has(forge.Label) {
			return nil
		}
		return f.finish(ctx, &opened)
	})
	return opened, err
}

// pullFrom returns the newest pull request of ours from a branch, or else a
// person's. On GitHub anyone who can read may open one from it, so a stranger's has no
// markers, and counts only while it is open and thus in the way.
func (f *Forge) pullFrom(ctx context.Context, request forge.NewMergeRequest) (*pull, error) {
	branch := request.Branch
	// Gitea has no such filter, and ignores it.
	query := url.Values{"state": {"all"}, "head": {f.repo.Owner.Login + ":" + branch}}
	pulls, err := list[pull](ctx, f, f.get("list pull requests", "/pulls", query))
	if err != nil {
		return nil, err
	}
	var persons *pull
	trust := f.newTrust()
	for _, found := range pulls {
		if found.Head.Repo.ID != f.repo.ID || f.dialect.sourceOf(found) != branch {
			continue
		}
		trusted, err := trust(ctx, found.Author)
		switch {
		case err != nil:
			return nil, err
		case trusted && len(marker.Keys(found.Body)) > 0:
			return &found, nil
		case persons == nil && (trusted || found.State != "closed") && !request.Former(f.mergeRequest(found)):
			found.Body, persons = "", &found
		}
	}
	return persons, nil
}

// finish adds what a pull request is not opened with. The labels come last, so
// that one with our label is known to be finished. Only an outage is a failure,
// which a later run makes good.
func (f *Forge) finish(ctx context.Context, request *forge.MergeRequest) error {
	// One at a time, since one unknown name voids a whole request.
	for _, name := range f.settings.Reviewers {
		if slices.Contains(request.Reviewers, name) {
			continue
		}
		_, err := f.insist(ctx, posting(f, "ask for a review",
			fmt.Sprintf("/pulls/%d/requested_reviewers", request.Number), reviewersForm{[]string{name}}))
		switch {
		case err == nil:
			request.Reviewers = append(request.Reviewers, name)
		case job.KindOf(err) == job.Transient || ctx.Err() != nil:
			return err
		case refusedWith(err, http.StatusNotFound, http.StatusUnprocessableEntity):
			forge.WarnOfReviewer(ctx, name,
				fmt.Errorf("%s takes no such reviewer for %s. Correct reviewers in the config", f.service, f.path))
		default:
			forge.WarnOfReviewer(ctx, name, err)
		}
	}
	err := f.addLabels(ctx, request.Number, f.ourLabels()...)
	if err != nil && job.KindOf(err) != job.Transient && ctx.Err() == nil {
		progress.Recordf(ctx, progress.Warning, "the pull request has no labels: %v", err)
		return nil
	}
	return err
}
