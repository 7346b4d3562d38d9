package sentry

import (
	"encoding/json"

	"autofixd/internal/source"
	"autofixd/internal/source/crash"
)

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

func (r release) revisions() []string {
	return source.Revisions(name(r.Version), name(r.LastCommit.ID), name(r.Ref))
}
