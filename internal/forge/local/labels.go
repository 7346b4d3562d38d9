package local

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/forge"
)

// relabel gives the note's labels to its merge request, if dir has that.
func relabel(dir string, note forge.LabelledComment) error {
	requests, err := readFolder(dir)
	if err != nil {
		return err
	}
	for _, request := range requests {
		labels := relabelled(request.head.Labels, note)
		if request.number == note.MergeRequest && !slices.Equal(labels, request.head.Labels) {
			if err := request.writeLabels(labels); err != nil {
				return cannotWrite(request.path, err)
			}
		}
	}
	return nil
}

func relabelled(labels []string, note forge.LabelledComment) []string {
	labels = slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == note.Replaces })
	if note.Label != "" && !slices.Contains(labels, note.Label) {
		labels = append(labels, note.Label)
	}
	return labels
}

func (p page) writeLabels(labels []string) error {
	var list yaml.Node
	if err := list.Encode(labels); err != nil {
		return err
	}
	list.Style = yaml.FlowStyle
	return p.writeKey("labels", &list)
}

// writeKey edits the front matter as a tree, which keeps the keys and the
// comments that a person has added.
func (p page) writeKey(key string, value *yaml.Node) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(p.front), &document); err != nil {
		return err
	}
	fields := &yaml.Node{Kind: yaml.MappingNode}
	if len(document.Content) > 0 && document.Content[0].Kind == yaml.MappingNode {
		fields = document.Content[0]
	}
	at := 0
	for at < len(fields.Content) && fields.Content[at].Value != key {
		at += 2
	}
	if at == len(fields.Content) {
		fields.Content = append(fields.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
	}
	value.LineComment, fields.Content[at+1] = fields.Content[at+1].LineComment, value
	document.Kind, document.Content = yaml.DocumentNode, []*yaml.Node{fields}
	front, err := yaml.Marshal(&document)
	if err != nil {
		return err
	}
	return p.writeUnder(front)
}
