package gitlab

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

const (
	service        = "GitLab"
	requestTimeout = 2 * time.Minute
	// replyLimit is for a page of a hundred descriptions.
	replyLimit = 32 << 20
	pageSize   = 100
	pageLimit  = 1000
)

// newClient turns off the library's own retries and pauses: it would repeat a
// POST that took effect, and wait without bound on a rate limit.
func newClient(server, token string) (*api.Client, error) {
	client := remote.NewClient(requestTimeout)
	client.Transport = boundedReplies{}
	return api.NewClient(token, api.WithBaseURL(server), api.WithHTTPClient(client),
		api.WithoutRetries(), api.WithCustomLimiter(noPause{}), api.WithUserAgent("autofixd"))
}

type noPause struct{}

func (noPause) Wait(context.Context) error { return nil }

type boundedReplies struct{}

func (boundedReplies) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := remote.ReadBody(service, response.Body, replyLimit)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// request is one call of the client, given the option that carries the context.
type request[T any] func(api.RequestOptionFunc) (*T, *api.Response, error)

// send makes one request. action completes "GitLab refused to ...".
func send[T any](ctx context.Context, f *Forge, action string, request request[T]) (*T, error) {
	value, response, err := request(api.WithContext(ctx))
	if err != nil {
		return nil, f.problem(action, response, err)
	}
	if value == nil {
		return nil, f.notGitLab()
	}
	return value, nil
}

// read is send for a request that is safe to repeat.
func read[T any](ctx context.Context, f *Forge, action string, request request[T]) (*T, error) {
	return remote.Retry(ctx, f.settings.Retry, func() (*T, error) { return send(ctx, f, action, request) })
}

// list reads every page of path, under the project. It goes around the library's
// own list methods, one of which hides a null reply and panics at a null item.
func list[T, Options any](ctx context.Context, f *Forge, action, path string, options *Options) ([]*T, error) {
	var (
		all  []*T
		next api.RequestOptionFunc
	)
	for range pageLimit {
		var reply *api.Response
		page, err := read(ctx, f, action, func(withContext api.RequestOptionFunc) (*[]*T, *api.Response, error) {
			request, err := f.client.NewRequest(http.MethodGet, fmt.Sprintf("projects/%d/%s", f.project.ID, path),
				options, []api.RequestOptionFunc{withContext, next})
			if err != nil {
				return nil, nil, err
			}
			var page *[]*T
			reply, err = f.client.Do(request, &page)
			return page, reply, err
		})
		if err != nil {
			return nil, err
		}
		if slices.Contains(*page, nil) {
			return nil, f.notGitLab()
		}
		all = append(all, *page...)
		if reply.NextPage == 0 {
			return all, nil
		}
		// The link to the next page spells some filters in a way that GitLab does not take back.
		next = api.WithOffsetPaginationParameters(reply.NextPage)
	}
	return nil, &job.Problem{
		Cause:  fmt.Sprintf("cannot %s for %s: there are over %d pages", action, f.path, pageLimit),
		Remedy: "Give autofixd an account of its own, such as a project access token's."}
}
