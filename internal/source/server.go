package source

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

// HostedDomain is Sentry's own service. Its regions and its organisations'
// subdomains are all one server as far as a key goes.
const HostedDomain = "sentry.io"

var unfitForKey = regexp.MustCompile(`[^a-z0-9._:-]`)

// Named is an organisation or a project.
type Named struct{ ID, Slug string }

// WebAddress parses an http or https URL that holds no credentials.
func WebAddress(address string) (*url.URL, bool) {
	parsed, ok := remote.WebAddress(address)
	return parsed, ok && parsed.User == nil
}

// Host gives every spelling of a server's address one name.
func Host(address *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if strings.HasSuffix(host, "."+HostedDomain) {
		host = HostedDomain
	}
	if port := address.Port(); port != "" && port != "80" && port != "443" {
		host += ":" + port
	}
	return unfitForKey.ReplaceAllString(host, "_")
}

// OtherProject is the problem of an error that is not the configured project's.
func OtherProject(ref Ref, whose, configured string) error {
	return &job.Problem{Kind: job.Misconfigured, Err: ErrOtherProject,
		Cause:  fmt.Sprintf("the Sentry issue %s %s, not %s", ref, whose, configured),
		Remedy: "Add its project to the config."}
}
