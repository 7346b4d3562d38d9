package lfs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

const (
	mediaType = "application/vnd.git-lfs+json"
	// batchSize is the most that GitHub takes in one request.
	batchSize      = 100
	maxReplySize   = 16 << 20
	maxServerWords = 300
)

// Client speaks to one LFS server.
type Client struct {
	// URL is the server's address, without /objects/batch.
	URL string
	// Transport decides which requests carry the forge's token.
	Transport http.RoundTripper
	Retry     remote.Policy
}

type action struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header"`
}

type answer struct {
	Pointer
	Actions struct{ Download, Upload, Verify *action } `json:"actions"`
	Error   *struct {
		Code    int
		Message string
	} `json:"error"`
}

// Download puts objects into a store, and returns why each of the rest could not be had.
func (c Client) Download(ctx context.Context, wanted []Pointer, into Store) map[Pointer]error {
	failed := map[Pointer]error{}
	// After a failure that is not one object's own, the rest would only fail as slowly.
	var general error
	for batch := range slices.Chunk(wanted, batchSize) {
		var answers map[Pointer]answer
		if general == nil {
			answers, general = c.batch(ctx, "download", batch)
		}
		for _, p := range batch {
			err := general
			if err == nil {
				err = c.download(ctx, p, answers, into)
			}
			if err != nil {
				failed[p] = err
			}
			if job.KindOf(err) == job.Transient {
				general = err
			}
		}
	}
	return failed
}

func (c Client) download(ctx context.Context, p Pointer, answers map[Pointer]answer, into Store) error {
	answer, err := c.answerTo(p, answers)
	if err != nil {
		return err
	}
	if answer.Actions.Download == nil {
		return c.refusal("does not say where the content is")
	}
	return c.send(ctx, http.MethodGet, *answer.Actions.Download, nil, func(body io.Reader) error {
		err := into.Put(p, body)
		if errors.Is(err, ErrWrongContent) {
			return c.refusal("sent something else (%v)", err)
		}
		return err
	})
}

// Upload sends those of a store's objects that the server lacks.
func (c Client) Upload(ctx context.Context, objects []Pointer, from Store) error {
	for batch := range slices.Chunk(objects, batchSize) {
		answers, err := c.batch(ctx, "upload", batch)
		if err != nil {
			return err
		}
		for _, p := range batch {
			if err := c.upload(ctx, p, answers, from); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Client) upload(ctx context.Context, p Pointer, answers map[Pointer]answer, from Store) error {
	answer, err := c.answerTo(p, answers)
	if err != nil || answer.Actions.Upload == nil {
		return err
	}
	content, err := os.ReadFile(from.Path(p))
	if err != nil {
		return err
	}
	err = c.send(ctx, http.MethodPut, *answer.Actions.Upload, content, nil)
	if err != nil || answer.Actions.Verify == nil {
		return err
	}
	pointer, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return c.send(ctx, http.MethodPost, *answer.Actions.Verify, pointer, nil)
}

func (c Client) batch(ctx context.Context, operation string, objects []Pointer) (map[Pointer]answer, error) {
	request, err := json.Marshal(struct {
		Operation string    `json:"operation"`
		Transfers []string  `json:"transfers"`
		Objects   []Pointer `json:"objects"`
	}{operation, []string{"basic"}, objects})
	if err != nil {
		return nil, err
	}
	var reply struct{ Objects []answer }
	err = c.send(ctx, http.MethodPost, action{Href: c.URL + "/objects/batch"}, request, func(body io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(body, maxReplySize))
		if err == nil && json.Unmarshal(text, &reply) != nil {
			return c.refusal("does not answer as one does")
		}
		return err
	})
	answers := map[Pointer]answer{}
	for _, each := range reply.Objects {
		// A server that refuses an object may leave out its size.
		if at := slices.IndexFunc(objects, func(p Pointer) bool { return p.OID == each.OID }); at >= 0 {
			answers[objects[at]] = each
		}
	}
	return answers, err
}

func (c Client) answerTo(p Pointer, answers map[Pointer]answer) (answer, error) {
	found, ok := answers[p]
	switch {
	case !ok:
		return found, c.refusal("leaves the object out of its answer")
	case found.Error != nil:
		return found, c.refusal("answers %d: %s", found.Error.Code, clip.Line(found.Error.Message, maxServerWords))
	}
	return found, nil
}

// send keeps the action's address out of its errors, since it may be signed.
func (c Client) send(ctx context.Context, method string, to action, body []byte, read func(io.Reader) error) error {
	_, err := remote.Retry(ctx, c.Retry, func() (none struct{}, _ error) {
		request, err := newRequest(ctx, method, to, body)
		if err != nil {
			return none, c.refusal("names an address that is not http(s)")
		}
		response, err := (&http.Client{Transport: c.Transport, CheckRedirect: redirect}).Do(request)
		if err != nil {
			return none, c.brokeOff(errors.Unwrap(err))
		}
		defer response.Body.Close()
		if err := c.judge(response); err != nil || read == nil {
			return none, err
		}
		return none, c.brokeOff(read(response.Body))
	})
	return err
}

func newRequest(ctx context.Context, method string, to action, body []byte) (*http.Request, error) {
	if _, ok := remote.WebAddress(to.Href); !ok {
		return nil, errors.ErrUnsupported
	}
	request, err := http.NewRequestWithContext(ctx, method, to.Href, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	switch method {
	case http.MethodPost:
		request.Header.Set("Accept", mediaType)
		request.Header.Set("Content-Type", mediaType)
	case http.MethodPut:
		request.Header.Set("Content-Type", "application/octet-stream")
	}
	for name, value := range to.Header {
		request.Header.Set(name, value)
	}
	return request, nil
}

const maxRedirects = 5

// redirect is stricter than Go's own rule, which trusts other ports and subdomains.
func redirect(request *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return errors.New("too many redirects")
	}
	if !SameServer(request.URL, earlier[0].URL) {
		request.Header = http.Header{}
	}
	return nil
}

// SameServer reports whether two addresses have one scheme, host and port.
func SameServer(a, b *url.URL) bool {
	server := func(address *url.URL) string {
		usual := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
		return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usual)
	}
	return server(a) == server(b)
}

func (c Client) judge(response *http.Response) error {
	status := response.StatusCode
	if status/100 == 2 {
		return nil
	}
	words := fmt.Sprintf("HTTP %d", status)
	var reply struct{ Message string }
	if json.NewDecoder(io.LimitReader(response.Body, maxReplySize)).Decode(&reply) == nil && reply.Message != "" {
		words += ": " + clip.Line(reply.Message, maxServerWords)
	}
	problem := c.refusal("answers %s", words)
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		problem.Kind, problem.Remedy = job.Transient, triesAgain
		return remote.After(remote.AskedPause(response.Header, time.Now()), problem)
	}
	return problem
}

const triesAgain = "The next run tries again."

// brokeOff leaves alone nil, a failure of the disk, and what is described already.
func (c Client) brokeOff(err error) error {
	_, described := errors.AsType[*job.Problem](err)
	if _, onDisk := errors.AsType[*fs.PathError](err); err == nil || described || onDisk {
		return err
	}
	return &job.Problem{Kind: job.Transient, Err: err, Remedy: triesAgain,
		Cause: fmt.Sprintf("the exchange with the LFS server %s broke off (%v)", c.URL, err)}
}

func (c Client) refusal(format string, args ...any) *job.Problem {
	return &job.Problem{Cause: "the LFS server " + c.URL + " " + fmt.Sprintf(format, args...),
		Remedy: "Check that Git LFS is on for the repository, has quota left and lets the token in. " +
			"`git lfs push --all origin`, in a clone that has the files, uploads what the server lacks."}
}
