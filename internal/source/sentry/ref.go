package sentry

import (
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/text/clip"
)

// ParseRef reads a short id, a numeric id or the address of an issue's page.
func ParseRef(text string) (source.Ref, error) {
	text = strings.TrimSpace(text)
	ref := source.Ref{ID: text}
	if address, ok := source.WebAddress(text); ok {
		ref = refFromPath(strings.Split(strings.ToLower(strings.Trim(address.Path, "/")), "/"))
		ref.Host = source.Host(address)
		subdomain, hosted := strings.CutSuffix(strings.ToLower(address.Hostname()), "."+source.HostedDomain)
		if hosted && ref.Org == "" && !slices.Contains([]string{"us", "de", "www"}, subdomain) {
			ref.Org, _, _ = strings.Cut(subdomain, ".")
		}
	}
	if !idPattern.MatchString(ref.ID) && !shortIDPattern.MatchString(ref.ID) ||
		ref.Org != "" && !slugPattern.MatchString(ref.Org) {
		return source.Ref{}, badRef(text)
	}
	ref.ID = strings.ToUpper(ref.ID)
	return ref, nil
}

// refFromPath reads "issues/ID" after nothing, "organizations/ORG" or the old
// "ORG/PROJECT". A self-hosted server may put a prefix before these.
func refFromPath(segments []string) source.Ref {
	for at := len(segments) - 2; at >= 0; at-- {
		if segments[at] != "issues" {
			continue
		}
		if segments[at+1] == "issue" && at+2 < len(segments) { // Bugsink's
			return source.Ref{ID: segments[at+2]}
		}
		ref := source.Ref{ID: segments[at+1]}
		switch {
		case at < 2:
		case segments[at-2] == "organizations":
			ref.Org = segments[at-1]
		default:
			ref.Org = segments[at-2]
		}
		return ref
	}
	return source.Ref{}
}

func badRef(text string) error {
	return &job.Problem{Kind: job.Misconfigured,
		Cause: fmt.Sprintf("%q does not name a Sentry issue", clip.Line(text, maxQuoted)),
		Remedy: "Give a short id such as SHOP-4K, a numeric id, " +
			"or the address of the issue's page (a share link holds no id)."}
}
