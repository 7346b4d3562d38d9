package llm

import "autofixd/prompts"

// NewQuestion makes a question from three files: the instructions NAME.md, the
// template NAME-input.md, which is filled with input, and NAME.schema.json.
func NewQuestion(set *prompts.Set, name string, input any) (Question, error) {
	instructions, err := set.Render(name, nil)
	if err != nil {
		return Question{}, err
	}
	text, err := set.Render(name+"-input", input)
	return Question{Name: name, Instructions: instructions, Input: text, Schema: set.Schema(name)}, err
}
