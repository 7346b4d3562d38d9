package sentry

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
	"autofixd/internal/system/remote"
)

// errRepeated is in the chain of Sentry's refusal of a note that it took within the hour.
var errRepeated = errors.New("the note is there already")

type noteText struct {
	Text text `json:"text"`
}

type note struct {
	Data noteText `json:"data"`
}

// Note leaves words on the error with that key, unless they are there. It does
// nothing for a key that names no error of the client's project.
func (c *Client) Note(ctx context.Context, key marker.Key, words string) error {
	project, err := c.locate(ctx)
	if err != nil {
		return err
	}
	id, ours := strings.CutPrefix(string(key), string(project.key("")))
	if !ours || !idPattern.MatchString(id) {
		return nil
	}
	found, err := c.Error(ctx, source.Ref{ID: id})
	if errors.Is(err, source.ErrNotFound) || errors.Is(err, source.ErrOtherProject) {
		return nil
	} else if err != nil {
		return err
	}
	post := call{address: project.issueEndpoint(found.ID, "notes/"), scope: scopeNotes}
	post.body, err = json.Marshal(noteText{text(words)})
	if project.glitchTip {
		post.address = project.issueEndpoint(found.ID, "comments/")
		post.body, err = json.Marshal(note{noteText{text(words)}})
	}
	if err != nil {
		return err
	}
	return c.postOnce(ctx, post, words)
}

// postOnce sends the note one time at most. One whose reply was lost may still
// land, so after that it only looks, and leaves sending again to a later call.
func (c *Client) postOnce(ctx context.Context, post call, words string) error {
	var sent, unread error
	_, err := remote.Retry(ctx, c.settings.Retry, func() (there bool, _ error) {
		// The look has used its own tries, so its failure goes around Retry.
		there, unread = c.hasNote(ctx, post.address, words)
		if there || unread != nil {
			return there, nil
		}
		if sent == nil {
			progress.Recordf(ctx, progress.Step, "Leaving a note in Sentry")
			_, sent = c.send(ctx, post, maxReplyBytes)
		}
		return false, sent
	})
	if errors.Is(err, errRepeated) {
		return nil
	}
	return errors.Join(err, unread)
}

func (c *Client) hasNote(ctx context.Context, address, words string) (there bool, err error) {
	_, err = eachPage(ctx, c, call{address: address, query: url.Values{}, scope: scopeEvents}, func(page []note) bool {
		there = slices.Contains(page, note{noteText{text(words)}})
		return !there
	})
	return there, err
}
