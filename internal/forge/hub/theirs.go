package hub

import (
	"context"
	"net/url"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

// ListTheirs implements forge.Forge.
func (f *Forge) ListTheirs(ctx context.Context, wanted func(text string) bool) (theirs []forge.Theirs, _ error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	pulls, err := list[pull](ctx, f, f.get("list pull requests", "/pulls", url.Values{"state": {"open"}}))
	trust := f.newTrust()
	for _, open := range pulls {
		text := open.Title + "\n" + open.Body + "\n" + f.dialect.sourceOf(open)
		if len(marker.Keys(open.Body)) > 0 || !wanted(text) {
			continue
		}
		trusted, err := trust(ctx, open.Author)
		if err != nil {
			return nil, err
		}
		if trusted {
			theirs = append(theirs, forge.Theirs{URL: open.URL, Author: open.Author.Login, Text: text})
		}
	}
	return theirs, err
}
