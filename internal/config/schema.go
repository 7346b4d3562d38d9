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
	top := blocks.keys(reflect.TypeFor[fileKeys]())
	top.Dialect, top.Title, top.Definitions = "http://json-schema.org/draft-07/schema#", "autofixd.yaml", blocks
	text, _ := json.MarshalIndent(top, "", "  ") // nothing in a shape can fail to encode
	return append(text, '\n')
}

// blockShapes holds each block of keys once, by name.
type blockShapes map[string]shape

func (b blockShapes) of(kind reflect.Type) shape {
	// The decoder reads any single value as text.
	single := shape{Type: []string{"string", "number", "boolean", "null"}}
	matching := func(pattern string) shape { return shape{Type: []string{"string", "integer"}, Pattern: pattern} }
	switch kind {
	case reflect.TypeFor[place]():
		return b.block(reflect.TypeFor[projectKeys]())
	case reflect.TypeFor[modelKeys]():
		return shape{AnyOf: []shape{{Type: []string{"string"}}, b.block(kind)}}
	case reflect.TypeFor[pairs]():
		return shape{Type: []string{"object", "null"}, ByPattern: map[string]shape{"": single}}
	case reflect.TypeFor[count](), reflect.TypeFor[positive]():
		number := matching(`^[0-9_]+$`)
		if number.Minimum = new(0); kind == reflect.TypeFor[positive]() {
			number.Minimum = new(1)
		}
		return number
	case reflect.TypeFor[duration]():
		return shape{Type: []string{"string"}, Pattern: `^[0-9.].*[smhd]$`}
	case reflect.TypeFor[address]():
		return shape{Type: []string{"string"}, Pattern: `^https?://`}
	case reflect.TypeFor[variable]():
		return shape{Type: []string{"string"}, Pattern: variableName.String()}
	case reflect.TypeFor[folderName]():
		return matching(plainName.String())
	case reflect.TypeFor[slug]():
		return matching(slugShape.String())
	case reflect.TypeFor[snowflake]():
		return matching(snowflakeShape.String())
	}
	switch pointer := reflect.PointerTo(kind); {
	case pointer.Implements(reflect.TypeFor[decoder]()):
		return shape{}
	case pointer.Implements(reflect.TypeFor[scalar]()):
		return single
	case kind.Kind() == reflect.Pointer:
		return b.of(kind.Elem())
	case kind.Kind() == reflect.Struct:
		return b.block(kind)
	case kind.Kind() == reflect.Slice:
		// One item needs no list around it.
		item := b.of(kind.Elem())
		return shape{AnyOf: []shape{{Type: []string{"array"}, Items: &item}, item}}
	}
	return single
}

func (b blockShapes) block(kind reflect.Type) shape {
	name := strings.TrimSuffix(kind.Name(), "Keys")
	b[name] = b.keys(kind)
	return shape{Ref: "#/definitions/" + name}
}

func (b blockShapes) keys(kind reflect.Type) shape {
	block := shape{Type: []string{"object", "null"}, Properties: map[string]shape{}, ByPattern: map[string]shape{"^x-": {}}, Others: new(false)}
	for field := range kind.Fields() {
		value := b.of(field.Type)
		if choices := strings.Fields(field.Tag.Get("choices")); len(choices) > 0 {
			value = shape{Enum: choices}
		}
		block.Properties[field.Tag.Get("key")] = value
	}
	switch kind {
	case reflect.TypeFor[projectKeys]():
		block.Required = []string{"name", "sentry", "repo"}
	case reflect.TypeFor[sentryKeys]():
		block.Required = []string{"org", "project"}
	}
	return block
}
