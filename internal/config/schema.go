package config

import (
	"encoding/json"
	"reflect"
	"strings"
)

// shape is the part of JSON Schema that the config needs. Draft 7 is what editors know.
type shape struct {
	Dialect     string           `json:"$schema,omitempty"`
	Title       string           `json:"title,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	Type        []string         `json:"type,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Pattern     string           `json:"pattern,omitempty"`
	Minimum     *int             `json:"minimum,omitempty"`
	AnyOf       []shape          `json:"anyOf,omitempty"`
	Items       *shape           `json:"items,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]shape `json:"properties,omitempty"`
	ByPattern   map[string]shape `json:"patternProperties,omitempty"`
	Others      *bool            `json:"additionalProperties,omitempty"`
	Definitions map[string]shape `json:"definitions,omitempty"`
}

// Schema returns a JSON schema of the config file, made from the types that read
// it. It catches wrong keys and kinds of value; Load checks the rest.
func Schema() []byte {
	blocks := blockShapes{}
	top := blocks.keys(reflect.TypeFor[Config]())
	top.Dialect, top.Title, top.Definitions = "http://json-schema.org/draft-07/schema#", "autofixd.yaml", blocks
	text, _ := json.MarshalIndent(top, "", "  ") // nothing in a shape can fail to encode
	return append(text, '\n')
}

// blockShapes holds each block of keys once, by name.
type blockShapes map[string]shape

// anyValue is wide because the decoder reads any single value as text.
func anyValue() shape { return shape{Type: []string{"string", "number", "boolean", "null"}} }

func textMatching(pattern string) shape { return shape{Type: []string{"string"}, Pattern: pattern} }

// wordMatching is for text that YAML may take for a number.
func wordMatching(pattern string) shape {
	return shape{Type: []string{"string", "integer"}, Pattern: pattern}
}

func numberFrom(minimum int) shape {
	number := wordMatching(`^[0-9_]+$`)
	number.Minimum = &minimum
	return number
}

// of describes a key's field, or an item of it.
func (b blockShapes) of(key key, field reflect.Type) shape {
	if key.kind == later {
		key.kind = ""
	}
	kind := new(Config).kindFor(key)
	switch {
	case kind.readsWhole(field):
		return kind.shape
	case field == reflect.TypeFor[Model]():
		return shape{AnyOf: []shape{{Type: []string{"string"}}, b.block(field)}}
	case field.Kind() == reflect.Pointer:
		return b.of(key, field.Elem())
	case field.Kind() == reflect.Slice:
		// One item needs no list around it.
		item := b.of(key, field.Elem())
		return shape{AnyOf: []shape{{Type: []string{"array"}, Items: &item}, item}}
	}
	return b.block(field)
}

func (b blockShapes) block(block reflect.Type) shape {
	name := strings.ToLower(block.Name())
	b[name] = b.keys(block)
	return shape{Ref: "#/definitions/" + name}
}

func (b blockShapes) keys(block reflect.Type) shape {
	whole := shape{
		Type: []string{"object", "null"}, Properties: map[string]shape{},
		ByPattern: map[string]shape{"^x-": {}}, Others: new(false),
	}
	for _, key := range keysOf(block) {
		whole.Properties[key.name] = b.of(key, key.field.Type)
	}
	switch block {
	case reflect.TypeFor[Project]():
		whole.Required = []string{"name", "sentry", "repo"}
	case reflect.TypeFor[Sentry]():
		whole.Required = []string{"org", "project"}
	}
	return whole
}
