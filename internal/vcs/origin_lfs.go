package vcs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/storage/filesystem"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/vcs/lfs"
)

// lfsServer is where a repository keeps the content of its LFS files.
type lfsServer interface {
	// Download returns why each object that it did not put into the store could not be had.
	Download(ctx context.Context, wanted []lfs.Pointer, into lfs.Store) map[lfs.Pointer]error
	Upload(ctx context.Context, objects []lfs.Pointer, from lfs.Store) error
}

// lfsServer takes an address for SSH to mean the repository's own server.
func (o *httpOrigin) lfsServer(configured string, retry remote.Policy) lfsServer {
	address := strings.TrimSuffix(o.url, ".git") + ".git/info/lfs"
	if named, ok := remote.WebAddress(configured); ok {
		named.User, named.RawQuery, named.Fragment = nil, "", ""
		address = strings.TrimRight(named.String(), "/")
	}
	return lfs.Client{URL: address, Transport: lfsTransport{o}, Retry: retry}
}

// lfsTransport gives the token to the repository's own server and to no other,
// whatever .lfsconfig, an answer or a redirect says.
type lfsTransport struct{ origin *httpOrigin }

func (t lfsTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	own, err := url.Parse(t.origin.url)
	if err != nil {
		return nil, err
	}
	ctx, line := t.origin.dial(request.Context())
	request = request.Clone(ctx)
	_, password, _ := request.BasicAuth()
	switch token, given := t.origin.token, request.Header.Get("Authorization"); {
	case token.Empty():
	case lfs.SameServer(own, request.URL):
		if given == "" {
			request.SetBasicAuth(tokenUser, token.Reveal())
		}
	case password == token.Reveal() || strings.Contains(given, token.Reveal()):
		request.Header.Del("Authorization") // a server may echo it into the headers that it asks for
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		line.close()
		return nil, err
	}
	response.Body = closingBody{&watchedBody{ReadCloser: response.Body, line: line, limit: maxPackSize}}
	return response, nil
}

// closingBody ends its exchange with it.
type closingBody struct{ *watchedBody }

func (b closingBody) Close() error {
	defer b.line.close()
	return b.watchedBody.Close()
}

func (o folderOrigin) lfsServer(string, remote.Policy) lfsServer { return o }

func (o folderOrigin) Download(ctx context.Context, wanted []lfs.Pointer, into lfs.Store) map[lfs.Pointer]error {
	failed := map[lfs.Pointer]error{}
	for _, pointer := range wanted {
		err := o.use(func(_ *filesystem.Storage, common string) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			err := into.Take(pointer, lfs.StoreIn(common))
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, lfs.ErrWrongContent) {
				return &job.Problem{Cause: fmt.Sprintf("the LFS store of %s does not have the content", o),
					Remedy: "Run `git lfs fetch` there."}
			}
			return DiskProblem(err)
		})
		if err != nil {
			failed[pointer] = err
		}
	}
	return failed
}

func (o folderOrigin) Upload(_ context.Context, objects []lfs.Pointer, from lfs.Store) error {
	return o.use(func(_ *filesystem.Storage, common string) error {
		for _, pointer := range objects {
			if err := lfs.StoreIn(common).Take(pointer, from); err != nil {
				return err
			}
		}
		return nil
	})
}
