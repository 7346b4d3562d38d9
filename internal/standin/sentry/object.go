package sentry

import (
	"maps"
	"slices"
)

// object is a JSON object. Events stay in this loose form so that fields the
// stand-in knows nothing of reach the client, as they do from Sentry.
type object map[string]any

func asObject(value any) object {
	if typed, ok := value.(object); ok {
		return typed
	}
	decoded, _ := value.(map[string]any)
	return decoded
}

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

func (o object) list(key string) []any {
	list, _ := o[key].([]any)
	return list
}

// objects reads a list of objects, bare or wrapped in {"values": ...}.
func (o object) objects(key string) []object {
	if wrapper := asObject(o[key]); wrapper != nil {
		return wrapper.objects("values")
	}
	var objects []object
	for _, item := range o.list(key) {
		if one := asObject(item); one != nil {
			objects = append(objects, one)
		}
	}
	return objects
}

// pairs reads an object, or a list of pairs, as a list of pairs.
func (o object) pairs(key string) [][2]any {
	pairs := [][2]any{}
	fields := asObject(o[key])
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		pairs = append(pairs, [2]any{name, fields[name]})
	}
	for _, item := range o.list(key) {
		if pair, _ := item.([]any); len(pair) == 2 {
			pairs = append(pairs, [2]any(pair))
		}
	}
	return pairs
}

// pick copies fields; the API gives null for those that an SDK left out.
func (o object) pick(keys ...string) object {
	picked := object{}
	for _, key := range keys {
		picked[key] = o[key]
	}
	return picked
}
