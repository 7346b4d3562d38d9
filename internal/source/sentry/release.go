package sentry

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
)

// A hash stands alone in a version, or behind the g that `git describe` writes.
var hashPart = regexp.MustCompile(`(?:^|[^0-9a-z])g?([0-9a-f]{7,40})\b`)

// release is an object, or a version alone.
type release struct {
	Version, Ref text
	LastCommit   struct{ ID text }
}

func (r *release) UnmarshalJSON(data []byte) error {
	type fields release
	if json.Unmarshal(data, (*string)(&r.Version)) != nil {
		_ = json.Unmarshal(data, (*fields)(r))
	}
	return nil
}

func (r release) convert() crash.Release {
	return crash.Release{Version: name(r.Version), Revisions: r.revisions()}
}

// revisions lists what git may know the release by. A version is free text.
func (r release) revisions() []string {
	version := name(r.Version)
	names := []string{name(r.LastCommit.ID), name(r.Ref), version}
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
