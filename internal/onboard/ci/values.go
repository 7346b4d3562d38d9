package ci

import (
	"errors"
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Variable is a name and its value.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Variables keep the order in which they were written.
type Variables []Variable

// Lookup returns the value of name, and whether it has one.
func (v Variables) Lookup(name string) (string, bool) {
	i := slices.IndexFunc(v, func(each Variable) bool { return each.Name == name })
	if i < 0 {
		return "", false
	}
	return v[i].Value, true
}

// Get is Lookup for a value that may as well be empty.
func (v Variables) Get(name string) string {
	value, _ := v.Lookup(name)
	return value
}

// With returns a copy in which others replace or follow these.
func (v Variables) With(others ...Variable) Variables {
	all := slices.Clone(v)
	for _, other := range others {
		all = append(all.without(other.Name), other)
	}
	return all
}

func (v Variables) without(name string) Variables {
	return slices.DeleteFunc(slices.Clone(v), func(each Variable) bool { return each.Name == name })
}

// variables also takes a value from GitLab's long form, and from an input's default.
func variables(node *yaml.Node) (all Variables) {
	for _, entry := range entries(node) {
		value := entry.value
		if value.Kind == yaml.MappingNode {
			value = first(value, "value", "default")
		}
		all = append(all, Variable{entry.key, scalar(value)})
	}
	return all
}

// flatten reads a list that may be written as one value, or hold lists.
func flatten(node *yaml.Node) (all []string) {
	node = followed(node)
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		return []string{node.Value}
	}
	for _, item := range items(node) {
		all = append(all, flatten(item)...)
	}
	return all
}

type entry struct {
	key   string
	value *yaml.Node
}

// entries lists a mapping, with aliases followed and what `<<` merges in. A later key replaces an earlier one.
func entries(node *yaml.Node) (all []entry) {
	node = followed(node)
	if node.Kind != yaml.MappingNode {
		return nil
	}
	var own []entry
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0].Value, followed(pair[1])
		if key != "<<" {
			own = append(own, entry{key, value})
			continue
		}
		for _, merged := range slices.Backward(append([]*yaml.Node{value}, items(value)...)) {
			all = append(all, entries(merged)...)
		}
	}
	var distinct []entry
	for _, each := range append(all, own...) {
		distinct = slices.DeleteFunc(distinct, func(old entry) bool { return old.key == each.key })
		distinct = append(distinct, each)
	}
	return distinct
}

// first returns the value of the first of keys that a mapping has, or else an empty node.
func first(node *yaml.Node, keys ...string) *yaml.Node {
	all := entries(node)
	for _, key := range keys {
		if i := slices.IndexFunc(all, func(each entry) bool { return each.key == key }); i >= 0 {
			return all[i].value
		}
	}
	return &yaml.Node{}
}

func has(node *yaml.Node, key string) bool { return !first(node, key).IsZero() }

func items(node *yaml.Node) []*yaml.Node {
	node = followed(node)
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return nil
}

func followed(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func scalar(node *yaml.Node) string {
	node = followed(node)
	if node.Tag == "!!null" {
		return ""
	}
	return node.Value
}

// named reads what is written either as its name or as a mapping with that key.
func named(node *yaml.Node, key string) string {
	if followed(node).Kind == yaml.MappingNode {
		return scalar(first(node, key))
	}
	return scalar(node)
}

func readYAML(repo fs.FS, file string) (*yaml.Node, error) {
	content, err := fs.ReadFile(repo, file)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil || len(document.Content) == 0 {
		return &yaml.Node{}, err
	}
	// Only decoding refuses an anchor that holds itself, or aliases that multiply without bound.
	err = document.Decode(new(any))
	if _, harmless := errors.AsType[*yaml.TypeError](err); err != nil && !harmless {
		return nil, err
	}
	return document.Content[0], nil
}
