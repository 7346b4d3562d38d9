package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/job"
)

// place is a value in the file, with what a message needs to point at it.
type place struct {
	file string
	line int
	// name is the key's own; path is the keys from the top level or the project.
	name, path string
	// node is nil for a key that the file lacks, whose line is its parent's.
	node *yaml.Node
}

func (p place) fail(cause, remedy string) error {
	subject := cmp.Or(p.path, "this entry")
	return job.Misconfiguration(fmt.Sprintf("%s:%d: %s %s", p.file, p.line, subject, cause), remedy)
}

func (p place) child(name string, line int, node *yaml.Node) place {
	if node != nil && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return place{file: p.file, line: line, name: name, path: strings.Trim(p.path+"."+name, "."), node: node}
}

func (p place) given() bool { return p.node != nil && p.node.ShortTag() != "!!null" }

// at finds a key below p, which has been decoded without error.
func (p place) at(names ...string) place {
	for _, name := range names {
		entries, _ := p.entries()
		if i := indexOf(entries, name); i >= 0 {
			p = entries[i]
		} else {
			p = p.child(name, p.line, nil)
		}
	}
	return p
}

func indexOf(entries []place, name string) int {
	return slices.IndexFunc(entries, func(entry place) bool { return entry.name == name })
}

// items reads a list. A single value counts as a list of one.
func (p place) items() []place {
	if p.node.Kind != yaml.SequenceNode {
		return []place{p}
	}
	var items []place
	for _, node := range p.node.Content {
		items = append(items, p.child("", node.Line, node))
	}
	return items
}

func (p place) filledItems() ([]place, error) {
	if !p.given() {
		return nil, nil
	}
	items := p.items()
	for _, item := range items {
		if !item.given() {
			return nil, item.fail("has an empty item", "Fill it in, or remove it.")
		}
	}
	return items, nil
}

// entries reads a mapping in order, with what it merges in through "<<".
func (p place) entries() ([]place, error) { return p.merge(map[*yaml.Node]bool{}) }

// merge visits each mapping once, so anchors can neither loop nor multiply.
func (p place) merge(seen map[*yaml.Node]bool) ([]place, error) {
	if !p.given() || seen[p.node] {
		return nil, nil
	}
	seen[p.node] = true
	if p.node.Kind != yaml.MappingNode {
		return nil, p.wrongShape("keys with values",
			"Write each as key: value, with a space after the colon, indented on a line of its own.")
	}
	var own, merged []place
	for pair := range slices.Chunk(p.node.Content, 2) {
		key, value := pair[0], pair[1]
		if key.ShortTag() == "!!merge" {
			merged = append(merged, p.child("", key.Line, value).items()...)
			continue
		}
		entry := p.child(key.Value, key.Line, value)
		if i := indexOf(own, entry.name); i >= 0 {
			return nil, entry.fail(fmt.Sprintf("is already set on line %d", own[i].line), "Keep one of the two.")
		}
		own = append(own, entry)
	}
	for _, source := range merged {
		inherited, err := source.merge(seen)
		if err != nil {
			return nil, err
		}
		overridden := func(entry place) bool { return indexOf(own, entry.name) >= 0 }
		own = append(own, slices.DeleteFunc(inherited, overridden)...)
	}
	return own, nil
}

// text reads a single value as it was written, so that 1.10 stays 1.10.
func (p place) text() (string, error) {
	if p.node.Kind != yaml.ScalarNode {
		return "", p.wrongShape("a single value",
			"Write it after the colon, in quotes if it starts with [ or { or holds a colon and a space.")
	}
	if !p.given() {
		return "", nil
	}
	return p.node.Value, nil
}

func (p place) wrongShape(want, remedy string) error {
	got := map[yaml.Kind]string{
		yaml.ScalarNode: "a single value", yaml.SequenceNode: "a list", yaml.MappingNode: "keys with values",
	}[p.node.Kind]
	return p.fail(fmt.Sprintf("must be %s, not %s", want, got), remedy)
}
