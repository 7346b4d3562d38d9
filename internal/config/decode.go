package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The YAML library's own decoder speaks of Go types, quotes values that may be
// secrets and cannot lay one block over another, so its tree is read here.

// decoder is a type that reads a place in its own way.
type decoder interface {
	decode(at place) error
}

func decodeInto[T any](at place, target *T) error { return decode(at, reflect.ValueOf(target).Elem()) }

// decode lays the value at a place over target. It never writes through a
// pointer or slice that target holds, since the top level shares those.
func decode(at place, target reflect.Value) error {
	if !at.given() {
		return nil
	}
	switch typed := target.Addr().Interface().(type) {
	case decoder:
		return typed.decode(at)
	case scalar:
		text, err := at.text()
		if err != nil {
			return err
		}
		if fault := typed.set(strings.TrimSpace(text)); fault != nil {
			return at.fail(fault.cause, fault.remedy)
		}
		return nil
	}
	switch target.Kind() {
	case reflect.Struct:
		return decodeKeys(at, target)
	case reflect.Slice:
		return decodeList(at, target)
	case reflect.Pointer:
		fresh := reflect.New(target.Type().Elem())
		if !target.IsNil() {
			fresh.Elem().Set(target.Elem())
		}
		target.Set(fresh)
		return decode(at, fresh.Elem())
	default:
		text, err := at.text()
		target.SetString(strings.TrimSpace(text))
		return err
	}
}

func decodeList(at place, target reflect.Value) error {
	items := at.items()
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if !item.given() {
			return item.fail("has an empty item", "Fill it in, or remove it.")
		}
		if err := decode(item, target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeKeys(at place, target reflect.Value) error {
	entries, err := at.entries()
	if err != nil {
		return err
	}
	keys := keysOf(target.Type())
	for _, entry := range entries {
		if strings.HasPrefix(entry.name, "x-") { // a home for anchors, as in Compose
			continue
		}
		i := slices.Index(keys, entry.name)
		if i < 0 {
			return entry.fail("is not a known key", suggestKey(entry.name, keys))
		}
		if err := decode(entry, target.Field(i)); err != nil {
			return err
		}
		if err := checkChoice(entry, target.Type().Field(i).Tag, target.Field(i)); err != nil {
			return err
		}
	}
	return nil
}

func keysOf(block reflect.Type) []string {
	var keys []string
	for field := range block.Fields() {
		keys = append(keys, field.Tag.Get("key"))
	}
	return keys
}

func checkChoice(at place, tag reflect.StructTag, value reflect.Value) error {
	choices := strings.Fields(tag.Get("choices"))
	if len(choices) == 0 || !at.given() || slices.Contains(choices, value.String()) {
		return nil
	}
	return at.fail("cannot be "+quote(value.String()), "Write "+strings.Join(choices, " or ")+".")
}

var secretKey = regexp.MustCompile(`(?i)(token|key|secret|password|dsn|webhook_url)$`)

func suggestKey(name string, keys []string) string {
	if secretKey.MatchString(name) {
		return whereSecretsGo
	}
	lower := strings.ToLower(name)
	nearest := slices.MinFunc(keys, func(a, b string) int { return distance(lower, a) - distance(lower, b) })
	switch {
	case slices.Contains(keysOf(reflect.TypeFor[limitsKeys]()), name):
		return "It belongs under limits; check its indentation."
	case slices.Contains(keysOf(reflect.TypeFor[fileKeys]()), name):
		return "It belongs at the top level, with no indentation."
	case distance(lower, nearest) <= max(2, len(nearest)/3) && !slices.Contains(keysOf(reflect.TypeFor[projectKeys]()), name):
		return "Did you mean " + nearest + "?"
	}
	return "Check its indentation. The keys here are " + strings.Join(keys, ", ") + "."
}

// distance counts the edits that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// decode keeps a place for later, as the root of its own key paths.
func (p *place) decode(at place) error { //nolint:unparam // the decoder interface has the error
	*p = at
	p.path = ""
	return nil
}

// pairs is a mapping whose keys the user chooses, in the order written.
type pairs []pair

type pair struct {
	at    place
	value string
}

func (p *pairs) decode(at place) error {
	entries, err := at.entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		value, err := entry.text()
		if err != nil {
			return err
		}
		*p = append(*p, pair{entry, value})
	}
	return nil
}

// decode takes a bare name as well as a block. Prices belong to a name, so a
// new name does not inherit them.
func (k *modelKeys) decode(at place) error {
	inherited := *k
	var err error
	if at.node.Kind == yaml.ScalarNode {
		err = decodeInto(at, &k.Name)
	} else {
		err = decodeKeys(at, reflect.ValueOf(k).Elem())
	}
	if err != nil {
		return err
	}
	if k.Name != inherited.Name {
		k.Prices = nil
		if err := decodeInto(at.at("prices"), &k.Prices); err != nil {
			return err
		}
	}
	if k.Prices != nil && (k.Prices.Input == nil || k.Prices.Output == nil) {
		return at.at("prices").fail("needs both input and output", "Give them in US dollars per million tokens.")
	}
	return nil
}
