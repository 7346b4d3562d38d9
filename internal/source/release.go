package source

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
	"autofixd/internal/text/clip"
)

const maxVersion = 500

// A hash stands alone in a version, or behind the g that `git describe` writes.
var hashPart = regexp.MustCompile(`(?:^|[^0-9a-z])g?([0-9a-f]{7,40})\b`)

// NewRelease is for a release of which only the version is known.
func NewRelease(version string) crash.Release {
	version = clip.Line(version, maxVersion)
	return crash.Release{Version: version, Revisions: Revisions(version)}
}

// Revisions lists what git may know a release by, after the names that are given for it. A version is free text.
func Revisions(version string, given ...string) []string {
	names := append(given, version)
	for _, match := range hashPart.FindAllStringSubmatch(strings.ToLower(version), -1) {
		names = append(names, match[1])
	}
	bare := version[strings.LastIndex(version, "@")+1:]
	unbuilt, _, _ := strings.Cut(bare, "+")
	for _, number := range []string{bare, unbuilt} {
		number = strings.TrimPrefix(number, "v")
		names = append(names, number, "v"+number)
	}
	var distinct []string
	for _, name := range names {
		if name != "" && name != "v" && !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}
