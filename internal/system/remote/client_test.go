package remote_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/testenv/expect"
)

func TestRedirectIsReportedNotFollowed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			t.Error("the redirect was followed")
			return
		}
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	defer server.Close()
	response, err := remote.NewClient(0).Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	expect.Failure(t, remote.Redirected("Sentry", "sentry.url", response), job.Refused, "/elsewhere", "Set sentry.url")
}

func TestSilentServerIsUnreachable(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	response, err := remote.NewClient(10 * time.Millisecond).Get(server.URL + "/?query=private")
	if err == nil {
		response.Body.Close()
		t.Fatal("no timeout")
	}
	err = remote.Unreachable("Sentry", server.URL, "sentry.url", err)
	expect.Failure(t, err, job.Transient, "cannot reach Sentry at "+server.URL, "Check sentry.url")
	if strings.Contains(err.Error(), "private") {
		t.Errorf("%v repeats the request's URL", err)
	}
}

func TestReadBody(t *testing.T) {
	const limit = 2 << 10
	if data, err := remote.ReadBody("Sentry", strings.NewReader(strings.Repeat("a", limit)), limit); len(data) != limit || err != nil {
		t.Errorf("read %d bytes: %v", len(data), err)
	}
	long := strings.NewReader(strings.Repeat("a", 10*limit))
	_, err := remote.ReadBody("Sentry", long, limit)
	expect.Failure(t, err, job.Lasting, "limit of 2 KiB")
	if long.Len() < 8*limit {
		t.Error("it read on past the limit")
	}
	_, err = remote.ReadBody("Sentry", iotest.ErrReader(io.ErrUnexpectedEOF), limit)
	expect.Failure(t, err, job.Transient, "broke off")
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("%v lost its cause", err)
	}
}
