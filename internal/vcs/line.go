package vcs

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

const (
	// longestSilence ends an exchange. A first fetch may rightly take an hour,
	// so there is no limit on the whole.
	longestSilence = 5 * time.Minute
	// maxListingSize bounds the list of a remote's refs, which is held in memory.
	maxListingSize = 256 << 20
	maxPackSize    = 32 << 30
	// tokenUser goes with a token on every forge.
	tokenUser = "oauth2"
)

// line carries the requests of one exchange. It adds the token and judges each
// reply. go-git loses errors on their way up, so a failure is also made the
// cause of the exchange's context.
type line struct {
	origin   *httpOrigin
	fail     context.CancelCauseFunc
	watchdog *time.Timer
}

func (o *httpOrigin) dial(ctx context.Context) (context.Context, *line) {
	ctx, fail := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(o.patience, func() {
		fail(&job.Problem{Kind: job.Transient,
			Cause:  fmt.Sprintf("%s sent nothing for %s", o.url, o.patience),
			Remedy: "The next run tries again."})
	})
	return ctx, &line{origin: o, fail: fail, watchdog: watchdog}
}

func (l *line) client() transport.Transport { return githttp.NewClient(&http.Client{Transport: l}) }

func (l *line) close() {
	l.watchdog.Stop()
	l.fail(nil)
}

func (l *line) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if token := l.origin.token; !token.Empty() {
		request.SetBasicAuth(tokenUser, token.Reveal())
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		err = remote.Unreachable("the repository", l.origin.url, "repo", err)
		l.fail(err)
		return nil, err
	}
	if err := l.origin.judge(response); err != nil {
		_ = response.Body.Close()
		l.fail(err)
		return nil, err
	}
	limit := int64(maxPackSize)
	if request.Method == http.MethodGet {
		limit = maxListingSize
	}
	response.Body = &watchedBody{ReadCloser: response.Body, line: l, limit: limit}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	line        *line
	read, limit int64
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.line.watchdog.Reset(b.line.origin.patience)
	if b.read += int64(n); b.read > b.limit {
		err = &job.Problem{
			Cause:  fmt.Sprintf("the reply from %s is over the limit of %d MiB", b.line.origin.url, b.limit>>20),
			Remedy: "Check repo in the config."}
		b.line.fail(err)
	}
	return n, err
}

// judge returns the problem with a reply, or nil if git can go on with it.
func (o *httpOrigin) judge(response *http.Response) error {
	status, kind := response.StatusCode, response.Header.Get("Content-Type")
	switch {
	case status == http.StatusOK && strings.HasPrefix(kind, "application/x-git-"):
		return nil
	case status == http.StatusOK:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("%s does not answer as a git repository does (it sent %q)", o.url, o.quote(kind)),
			Remedy: "Set repo to the URL that `git clone` takes."}
	case status/100 == 3:
		// GitLab sends a URL that lacks .git on to the same URL with it.
		if to, err := response.Location(); err == nil &&
			to.String() == o.url+".git/info/refs?"+response.Request.URL.RawQuery {
			return nil
		}
		return remote.Redirected(o.url, "repo", response)
	}

	answer := fmt.Sprintf("HTTP %d", status)
	if strings.HasPrefix(kind, "text/plain") {
		words, _ := io.ReadAll(io.LimitReader(response.Body, 16*maxServerWords))
		answer = o.quote(answer + ": " + string(words))
	}
	token := o.token.Variable()
	if token == "" {
		token = "the forge's token"
	}
	action := "read"
	if strings.HasSuffix(response.Request.URL.RequestURI(), transport.ReceivePackServiceName) {
		action = "push to"
	}
	switch {
	case status == http.StatusUnauthorized && o.token.Empty():
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("%s asks for a token (%s)", o.url, answer),
			Remedy: fmt.Sprintf("Set %s, and check repo in the config.", token)}
	case status == http.StatusUnauthorized:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("%s does not accept the token (%s)", o.url, answer),
			Remedy: fmt.Sprintf("Check that %s is right and has not expired.", token)}
	case status == http.StatusForbidden:
		return &job.Problem{Kind: job.Refused,
			Cause: fmt.Sprintf("not allowed to %s %s (%s)", action, o.url, answer),
			Remedy: fmt.Sprintf("Give %s that right. On GitLab it needs the Developer role and the write_repository "+
				"scope, on GitHub write access to Contents, and on Gitea the scope write:repository.", token)}
	case status == http.StatusNotFound:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("there is no repository at %s (%s)", o.url, answer),
			Remedy: fmt.Sprintf("Check repo in the config, and that %s may see it.", token)}
	case status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return remote.After(remote.AskedPause(response.Header, time.Now()), &job.Problem{Kind: job.Transient,
			Cause:  fmt.Sprintf("cannot %s %s just now (%s)", action, o.url, answer),
			Remedy: "The next run tries again."})
	}
	return &job.Problem{
		Cause:  fmt.Sprintf("cannot %s %s (%s)", action, o.url, answer),
		Remedy: "Check repo in the config, and any proxy in front of the server."}
}
