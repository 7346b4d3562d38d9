package config

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The YAML library's own decoder speaks of Go types, quotes values that may be
// secrets and cannot lay one block over another, so its tree is read here.

// setDefaults gives each key of a block, and of the blocks in it, its default.
func (c *Config) setDefaults(block reflect.Value) error {
	for _, key := range keysOf(block.Type()) {
		var err error
		if key.fallback != "" {
			written := place{path: key.name, node: &yaml.Node{Kind: yaml.ScalarNode, Value: key.fallback}}
			err = c.decode(written, key, key.in(block))
		} else if key.field.Type.Kind() == reflect.Struct {
			err = c.setDefaults(key.in(block))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decode lays the value at a place over target, which is a key's field or an item of it. It never
// writes through a pointer or slice that target holds, since the top level shares those.
func (c *Config) decode(at place, key key, target reflect.Value) error {
	if !at.given() || key.kind == later {
		return nil
	}
	kind := c.kindFor(key)
	switch {
	case kind.readsWhole(target.Type()):
		value, err := kind.read(at)
		target.Set(value.Convert(target.Type()))
		return err
	case target.Type() == reflect.TypeFor[Model]():
		return c.decodeModel(at, target.Addr().Interface().(*Model))
	case target.Kind() == reflect.Slice:
		return c.decodeList(at, key, target)
	case target.Kind() == reflect.Pointer:
		fresh := reflect.New(target.Type().Elem())
		if !target.IsNil() {
			fresh.Elem().Set(target.Elem())
		}
		target.Set(fresh)
		return c.decode(at, key, fresh.Elem())
	}
	return c.decodeKeys(at, target)
}

func (c *Config) decodeList(at place, key key, target reflect.Value) error {
	items, err := at.filledItems()
	if err != nil {
		return err
	}
	target.SetZero()
	for i, item := range items {
		target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
		if err := c.decode(item, key, target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) decodeKeys(at place, block reflect.Value) error {
	entries, err := at.entries()
	if err != nil {
		return err
	}
	keys, names := keysOf(block.Type()), namesOf(block.Type())
	for _, entry := range entries {
		if strings.HasPrefix(entry.name, "x-") { // a home for anchors, as in Compose
			continue
		}
		i := slices.Index(names, entry.name)
		if i < 0 {
			return entry.fail("is not a known key", suggestKey(entry.name, names))
		}
		if err := c.decode(entry, keys[i], keys[i].in(block)); err != nil {
			return err
		}
	}
	return nil
}
