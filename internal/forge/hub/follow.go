package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

// followDialect is what a kind of server does in its own way once a pull request is open.
type followDialect interface {
	// conflict is not sure while the server may still be trying the merge.
	conflict(request pullInFull) (conflict, sure bool)
	// onLines returns everyone's comments on lines of the diff, oldest first.
	onLines(ctx context.Context, number int, reviews []review) ([]remark, error)
	// resolvedThreads names those whose comments do not say so themselves.
	resolvedThreads(ctx context.Context, request pullInFull, remarks []remark) ([]string, error)
	inThread(number int, thread, body string) (call, error)
	// setDraft returns what the title must then start with.
	setDraft(ctx context.Context, request pullInFull, draft bool) (prefix string, err error)
	// addChecks adds the CI that is not reported as a commit's status.
	addChecks(ctx context.Context, commit string, to *forge.Pipeline) error
}

// pullInFull is a pull request as it is shown alone.
type pullInFull struct {
	pull
	Base struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	} `json:"base"`
	Mergeable *bool `json:"mergeable"`
	// Only GitHub has the first two of these, and only Gitea the third.
	Node      string    `json:"node_id"`
	AutoMerge *struct{} `json:"auto_merge"`
	MergeBase string    `json:"merge_base"`
}

type editForm struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body"`
	State string `json:"state,omitempty"`
}

var draftPrefixes = regexp.MustCompile(`(?i)^(?:(?:draft:|wip:|\[wip\])\s*)+`)

// Details implements forge.Follower.
func (f *Forge) Details(ctx context.Context, number int) (details forge.Details, err error) {
	err = f.connected(ctx, func() error {
		request, conflict, err := f.afterTrialMerge(ctx, number)
		if err != nil {
			return err
		}
		details = forge.Details{
			MergeRequest: f.mergeRequest(request.pull), Base: request.Base.Ref, Body: request.Body,
			Head: request.Head.SHA, Conflict: conflict,
			AutoMerge: request.AutoMerge != nil,
		}
		details.Comments, err = f.comments(ctx, *request)
		if err != nil || details.Head == "" {
			return err
		}
		details.Pipeline, err = f.pipeline(ctx, details.Head)
		return err
	})
	return details, err
}

func (f *Forge) pullInFull(ctx context.Context, number int) (*pullInFull, error) {
	return read[pullInFull](ctx, f, f.get(fmt.Sprintf("read #%d", number), fmt.Sprintf("/pulls/%d", number), nil))
}

// afterTrialMerge asks again while the answer is unsure, since it may be the
// first request that makes the server look for a conflict.
func (f *Forge) afterTrialMerge(ctx context.Context, number int) (request *pullInFull, conflict bool, readErr error) {
	unsure := &job.Problem{
		Kind: job.Transient, Cause: fmt.Sprintf("%s may still be checking #%d for conflicts", f.service, number),
	}
	_, err := remote.Retry(ctx, f.settings.Retry, func() (sure bool, _ error) {
		// The read has used its own tries, so its failure goes around Retry.
		request, readErr = f.pullInFull(ctx, number)
		if readErr != nil || request.State == "closed" {
			conflict = false
			return true, nil
		}
		conflict, sure = f.dialect.conflict(*request)
		if !sure {
			return false, unsure
		}
		return true, nil
	})
	if ctx.Err() != nil {
		return nil, false, errors.Join(err, context.Cause(ctx))
	}
	return request, conflict, readErr
}

// Amend implements forge.Follower. Where Draft takes a write of its own, a pull
// request becomes one before its body changes, and stops being one after.
func (f *Forge) Amend(ctx context.Context, number int, body string, draft bool) error {
	return f.connected(ctx, func() error {
		request, err := f.pullInFull(ctx, number)
		if err != nil {
			return err
		}
		form, prefix := editForm{Body: body}, ""
		if f.mergeRequest(request.pull).Draft == draft {
			return f.edit(ctx, "edit", number, form)
		}
		if draft {
			if prefix, err = f.dialect.setDraft(ctx, *request, true); err != nil {
				return err
			}
		}
		if title := prefix + draftPrefixes.ReplaceAllString(request.Title, ""); title != request.Title {
			form.Title = title
		}
		err = f.edit(ctx, "edit", number, form)
		if err == nil && !draft {
			_, err = f.dialect.setDraft(ctx, *request, false)
		}
		return err
	})
}

// Close implements forge.Follower.
func (f *Forge) Close(ctx context.Context, number int, body string) error {
	return f.connected(ctx, func() error { return f.edit(ctx, "close", number, editForm{Body: body, State: "closed"}) })
}

func (f *Forge) edit(ctx context.Context, verb string, number int, form editForm) error {
	edit := posting(f, fmt.Sprintf("%s #%d", verb, number), fmt.Sprintf("/pulls/%d", number), form)
	edit.method = http.MethodPatch
	_, err := read[pull](ctx, f, edit)
	return err
}
