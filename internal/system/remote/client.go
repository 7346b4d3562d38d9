// Package remote holds what the clients of outside services share: how they
// connect, how much they read and when they try again.
package remote

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"autofixd/internal/job"
)

// NewClient returns a client that follows no redirect, since a token would
// follow it too. A timeout of zero leaves the context to end a request.
func NewClient(timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// ReadBody reads a reply of at most limit bytes. A broken connection is a
// Transient problem.
func ReadBody(service string, body io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if err != nil {
		return nil, &job.Problem{Kind: job.Transient, Err: err,
			Cause:  fmt.Sprintf("the reply from %s broke off (%v)", service, err),
			Remedy: "The next run tries again."}
	}
	if int64(len(data)) > limit {
		return nil, &job.Problem{
			Cause:  fmt.Sprintf("the reply from %s is over the limit of %d KiB", service, limit>>10),
			Remedy: "Check that the configured address is that of " + service + "."}
	}
	return data, nil
}

// Unreachable describes a request that got no reply. setting is the config
// key that holds address.
func Unreachable(service, address, setting string, err error) error {
	cause := err
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		cause = urlErr.Err
	}
	remedy := fmt.Sprintf("Check %s in the config, and this host's network.", setting)
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		remedy = "If the server or your proxy has a CA of its own, set SSL_CERT_FILE to that CA's certificate."
	} else if text := cause.Error(); strings.HasPrefix(text, "proxyconnect") ||
		text == http.StatusText(http.StatusProxyAuthRequired) {
		remedy = "Check the proxy's address and password in HTTPS_PROXY, or list this host in NO_PROXY."
	}
	return &job.Problem{
		Kind: job.Transient, Err: err, Cause: fmt.Sprintf("cannot reach %s at %s (%v)", service, address, cause),
		Remedy: remedy,
	}
}

// Redirected describes a 3xx reply.
func Redirected(service, setting string, response *http.Response) error {
	return &job.Problem{Kind: job.Refused,
		Cause: fmt.Sprintf("%s redirects to %q, and a token is never sent after a redirect", service,
			response.Header.Get("Location")),
		Remedy: fmt.Sprintf("Set %s to the server's final address.", setting)}
}

// WebAddress parses an http or https URL that names a host.
func WebAddress(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Hostname() != ""
}
