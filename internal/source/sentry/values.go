package sentry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"autofixd/internal/source/crash"
)

// The types in this file read the values that SDKs and server versions spell
// in several ways. What they cannot read they leave empty: one odd field must
// not cost a whole event.

// text is a string, or any other value as compact JSON. Null is empty.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		var compact bytes.Buffer
		_ = json.Compact(&compact, data)
		*t = text(bytes.ToValidUTF8(compact.Bytes(), []byte("\uFFFD")))
	}
	return nil
}

// number is a count or a position, with or without quotes or a fraction.
type number int

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	if err == nil && value > 0 && value < math.MaxInt {
		*n = number(value)
	}
	return nil
}

// moment is Unix seconds or an ISO 8601 time, which is in UTC if it has no zone.
type moment struct{ time.Time }

// lastSecond ends the year 9999, after which a time cannot be written as JSON.
const lastSecond = 253402300799

func (m *moment) UnmarshalJSON(data []byte) error {
	value := string(bytes.Trim(data, `"`))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 && seconds < lastSecond {
		m.Time = time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
	}
	for _, zone := range []string{"Z07:00", "Z0700", ""} {
		parsed, err := time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(value, " ", "T", 1))
		if err == nil && parsed.Unix() > 0 && parsed.Unix() < lastSecond {
			m.Time = parsed.UTC()
		}
	}
	return nil
}

// pairs is an object, or a list of [name, value] or of {"key", "value"}.
type pairs []crash.Pair

func (p *pairs) UnmarshalJSON(data []byte) error {
	var object map[string]text
	_ = json.Unmarshal(data, &object)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		p.add(text(name), object[name])
	}
	var list []json.RawMessage
	_ = json.Unmarshal(data, &list)
	for _, item := range list {
		var tuple [2]text
		var keyed struct{ Key, Value text }
		if json.Unmarshal(item, &tuple) == nil {
			p.add(tuple[0], tuple[1])
		} else if json.Unmarshal(item, &keyed) == nil {
			p.add(keyed.Key, keyed.Value)
		}
	}
	return nil
}

func (p *pairs) add(name, value text) {
	if name != "" {
		*p = append(*p, crash.Pair{Name: string(name), Value: string(value)})
	}
}

// values is {"values": [...]} or a bare list. Nulls in it are dropped.
type values[T any] []*T

func (v *values[T]) UnmarshalJSON(data []byte) error {
	var wrapped struct{ Values []*T }
	if bytes.HasPrefix(data, []byte("[")) {
		_ = json.Unmarshal(data, &wrapped.Values)
	} else {
		_ = json.Unmarshal(data, &wrapped)
	}
	*v = slices.DeleteFunc(wrapped.Values, func(value *T) bool { return value == nil })
	return nil
}

// named is a string, or an object that gives the string under one of several
// names: a message or a release.
type named string

func (n *named) UnmarshalJSON(data []byte) error {
	var object struct{ Formatted, Message, Version string }
	if json.Unmarshal(data, (*string)(n)) == nil {
		return nil
	}
	_ = json.Unmarshal(data, &object)
	*n = named(cmp.Or(object.Formatted, object.Message, object.Version))
	return nil
}
