package local

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

func commentsOn(mergeRequest int) string {
	return filepath.Join("comments", "merge-request-"+strconv.Itoa(mergeRequest))
}

// Details implements forge.Follower. A person comments by adding a page to the
// merge request's comments. Nothing here knows of pipelines or conflicts.
func (f *Forge) Details(_ context.Context, number int) (forge.Details, error) {
	request, err := f.mergeRequestPage(number)
	if err != nil {
		return forge.Details{}, err
	}
	details := forge.Details{MergeRequest: request.mergeRequest(), Base: request.head.Base, Body: request.body}
	comments, err := readFolder(filepath.Join(f.dir, commentsOn(number)))
	for _, comment := range comments {
		details.Comments = append(details.Comments, forge.Comment{
			ID: strconv.Itoa(comment.number), Body: comment.body, Ours: len(marker.Keys(comment.body)) > 0,
		})
	}
	return details, err
}

// Pipeline implements forge.Follower.
func (f *Forge) Pipeline(context.Context, string) (forge.Pipeline, error) {
	return forge.Pipeline{}, nil
}

// Log implements forge.Follower.
func (f *Forge) Log(context.Context, forge.FailedJob) (string, error) {
	return "", errors.New("the local forge runs no jobs")
}

// Reply implements forge.Follower.
func (f *Forge) Reply(ctx context.Context, reply forge.NewReply) error {
	head := frontMatter{Title: "Reply on merge request " + strconv.Itoa(reply.MergeRequest)}
	_, err := f.addMarked(ctx, commentsOn(reply.MergeRequest), head, reply.Body, reply.Token)
	return err
}

// Amend implements forge.Follower.
func (f *Forge) Amend(_ context.Context, number int, body string, draft bool) error {
	return f.rewrite(number, body, "title", func(head frontMatter) string {
		return forge.NewMergeRequest{Title: strings.TrimPrefix(head.Title, forge.DraftPrefix), Draft: draft}.FullTitle()
	})
}

// Close implements forge.Follower.
func (f *Forge) Close(_ context.Context, number int, body string) error {
	return f.rewrite(number, body, "state", func(frontMatter) string { return string(forge.Closed) })
}

// rewrite replaces a merge request's body, and one key of its front matter.
func (f *Forge) rewrite(number int, body, key string, value func(frontMatter) string) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	request, err := f.mergeRequestPage(number)
	if err != nil {
		return err
	}
	var text yaml.Node
	text.SetString(value(request.head))
	request.body = body
	if err := request.writeKey(key, &text); err != nil {
		return cannotWrite(request.path, err)
	}
	return nil
}

func (f *Forge) mergeRequestPage(number int) (page, error) {
	request := page{number: number, path: filepath.Join(f.dir, mergeRequestsFolder, strconv.Itoa(number)+".md")}
	if err := request.read(); err != nil {
		return page{}, fmt.Errorf("cannot read %s: %w", request.path, err)
	}
	return request, nil
}
