package hub

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

const (
	// replyLimit is for a page of a hundred descriptions.
	replyLimit = 32 << 20
	// pageSize is GitHub's largest. Gitea lowers it to its own.
	pageSize  = 100
	pageLimit = 1000
)

// call is one request. action completes "GitHub refused to ...".
type call struct {
	action, method, path string
	query                url.Values
	form                 []byte
	// address replaces path, for what is outside the API's root.
	address string
	// member names the list in a reply that is an object.
	member string
	// pointsAway means that the answer is a redirect, which is not followed.
	pointsAway bool
}

func (c call) listedAs(member string) call {
	c.member = member
	return c
}

// items is the list in a reply, or nil. Gitea writes an empty member as null.
func (c call) items(body []byte) []byte {
	if c.member == "" {
		return body
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) == nil && string(members[c.member]) == "null" {
		return []byte("[]")
	}
	return members[c.member]
}

// get is a call for path under the repository.
func (f *Forge) get(action, path string, query url.Values) call {
	return call{action: action, method: http.MethodGet, path: "/repos/" + f.path + path, query: query}
}

func posting[Form any](f *Forge, action, path string, form Form) call {
	c := f.get(action, path, nil)
	c.method = http.MethodPost
	c.form, _ = json.Marshal(form) // our forms are strings, numbers and lists of them
	return c
}

type reply struct {
	header http.Header
	body   []byte
}

// send makes one request.
func (f *Forge) send(ctx context.Context, c call) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, cmp.Or(c.address, f.root+c.path), bytes.NewReader(c.form))
	if err != nil {
		return reply{}, err
	}
	request.URL.RawQuery = c.query.Encode()
	request.Header.Set("Authorization", "Bearer "+f.settings.Token.Reveal())
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "autofixd")
	response, err := f.client.Do(request)
	if err != nil {
		return reply{}, remote.Unreachable(f.service, f.root, f.settings.AddressSetting(), err)
	}
	defer response.Body.Close()
	body, err := remote.ReadBody(f.service, response.Body, replyLimit)
	switch {
	case err != nil:
		return reply{}, err
	case response.StatusCode >= http.StatusBadRequest:
		return reply{}, f.refused(c.action, response, body)
	case response.StatusCode >= http.StatusMultipleChoices &&
		(!c.pointsAway || response.StatusCode != http.StatusFound):
		return reply{}, f.redirected(response)
	}
	return reply{response.Header, body}, nil
}

// insist is send for a request that is safe to repeat.
func (f *Forge) insist(ctx context.Context, c call) (reply, error) {
	return remote.Retry(ctx, f.settings.Retry, func() (reply, error) { return f.send(ctx, c) })
}

func decode[T shape](f *Forge, answer reply, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	var value T
	if json.Unmarshal(answer.body, &value) != nil || !value.whole() {
		return nil, f.notTheAPI()
	}
	return &value, nil
}

func read[T shape](ctx context.Context, f *Forge, c call) (*T, error) {
	answer, err := f.insist(ctx, c)
	return decode[T](f, answer, err)
}

// create sends c once. Only forge.Once may repeat it.
func create[T shape](ctx context.Context, f *Forge, c call) (*T, error) {
	answer, err := f.send(ctx, c)
	return decode[T](f, answer, err)
}

func list[T shape](ctx context.Context, f *Forge, c call) ([]T, error) {
	return listUntil(ctx, f, c, func(T) bool { return false })
}

var nextLink = regexp.MustCompile(`<[^>?]*\?([^>]*)>;\s*rel="next"`)

// listUntil reads pages until one has an item that is far enough, or none is left.
func listUntil[T shape](ctx context.Context, f *Forge, c call, farEnough func(T) bool) ([]T, error) {
	query := url.Values{f.pageSize: {strconv.Itoa(pageSize)}, "page": {"1"}}
	maps.Copy(query, c.query)
	c.query = query
	var all []T
	for number := 1; number <= pageLimit; number++ {
		answer, err := f.insist(ctx, c)
		if err != nil {
			return nil, err
		}
		var page []T
		if json.Unmarshal(c.items(answer.body), &page) != nil || page == nil ||
			slices.ContainsFunc(page, func(item T) bool { return !item.whole() }) {
			return nil, f.notTheAPI()
		}
		all = append(all, page...)
		// Some of Gitea's listings have a total and no link.
		total, _ := strconv.Atoi(answer.header.Get("X-Total-Count"))
		next := nextLink.FindStringSubmatch(answer.header.Get("Link"))
		switch {
		case slices.ContainsFunc(page, farEnough), next == nil && (len(page) == 0 || len(all) >= total):
			return all, nil
		case next == nil:
			c.query.Set("page", strconv.Itoa(number+1))
		default:
			// Only the link's query is taken, so that the token goes to no other host.
			if c.query, err = url.ParseQuery(next[1]); err != nil {
				return nil, f.notTheAPI()
			}
		}
	}
	return nil, &job.Problem{
		Cause:  fmt.Sprintf("cannot %s for %s: there are over %d pages", c.action, f.path, pageLimit),
		Remedy: "Give autofixd an account of its own."}
}
