package hub

import (
	"context"
	"fmt"
	"net/http"

	"autofixd/internal/forge/marker"
)

// CommentKeys implements forge.Forge.
func (f *Forge) CommentKeys(ctx context.Context, issue int) (keys []marker.Key, err error) {
	err = f.connected(ctx, func() error {
		comments, err := list[comment](ctx, f,
			f.get(fmt.Sprintf("read #%d", issue), fmt.Sprintf("/issues/%d/comments", issue), nil))
		if err != nil {
			return err
		}
		trust := f.newTrust()
		for _, old := range comments {
			found := marker.Keys(old.Body)
			if len(found) == 0 {
				continue
			}
			trusted, err := trust(ctx, old.Author)
			if err != nil {
				return err
			}
			if trusted {
				keys = append(keys, found...)
			}
		}
		return nil
	})
	return keys, err
}

// Reopen implements forge.Forge.
func (f *Forge) Reopen(ctx context.Context, issue int) error {
	reopen := posting(f, fmt.Sprintf("reopen #%d", issue), fmt.Sprintf("/issues/%d", issue), struct {
		State string `json:"state"`
	}{"open"})
	reopen.method = http.MethodPatch
	return f.connected(ctx, func() error {
		_, err := read[post](ctx, f, reopen)
		return err
	})
}
