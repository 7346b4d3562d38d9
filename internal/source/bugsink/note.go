package bugsink

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"autofixd/internal/forge/marker"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
)

type comment struct {
	Issue   string `json:"issue"`
	Comment string `json:"comment"`
}

// Note leaves words on the error with that key, unless they are there. It does nothing for a key that
// names no error of the client's project. It sends once: after a lost reply, a later call looks again.
func (c *Client) Note(ctx context.Context, key marker.Key, words string) error {
	id := key.ErrorID()
	if c.key(id) != key {
		return nil
	}
	_, err := c.Error(ctx, source.Ref{ID: id})
	if errors.Is(err, source.ErrNotFound) || errors.Is(err, source.ErrOtherProject) {
		return nil
	}
	if err != nil {
		return err
	}
	there := false
	_, err = each(ctx, c, "/issue-history/", url.Values{"issue": {id}}, func(earlier comment) bool {
		there = earlier.Comment == words
		return !there
	})
	if there || err != nil {
		return err
	}
	progress.Recordf(ctx, progress.Step, "Leaving a note in Bugsink")
	body, err := json.Marshal(comment{Issue: id, Comment: words})
	if err == nil {
		_, err = c.send(ctx, http.MethodPost, "/issue-comments/", body)
	}
	return err
}
