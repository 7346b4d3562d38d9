package config

import (
	"reflect"
	"slices"
	"strings"
)

// key is a key of the file. Its one declaration is a field with these tags:
//
//	key      Its name. "inline" puts the keys of the field's own fields in its place.
//	as       The kind of its value, or of each item of a list: see Config.kinds. Without it, any text.
//	choices  The words that it may be. A bool has two, and the second is true.
//	default  Its value where the file has none, written as in the file.
type key struct {
	name, kind, fallback string
	choices              []string
	field                reflect.StructField
}

// later is the kind of a key that waits until the top level, which it overrides, is known.
const later = "later"

func keysOf(block reflect.Type) []key {
	var keys []key
	for field := range block.Fields() {
		switch name := field.Tag.Get("key"); name {
		case "":
		case "inline":
			for _, inner := range keysOf(field.Type) {
				inner.field.Index = slices.Concat(field.Index, inner.field.Index)
				keys = append(keys, inner)
			}
		default:
			keys = append(keys, key{
				name: name, kind: field.Tag.Get("as"), fallback: field.Tag.Get("default"),
				choices: strings.Fields(field.Tag.Get("choices")), field: field,
			})
		}
	}
	return keys
}

func namesOf(block reflect.Type) []string {
	var names []string
	for _, key := range keysOf(block) {
		names = append(names, key.name)
	}
	return names
}

func (k key) in(block reflect.Value) reflect.Value { return block.FieldByIndex(k.field.Index) }
