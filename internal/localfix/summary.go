package localfix

import (
	"fmt"
	"strings"

	"autofixd/internal/summarize"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/phrase"
)

const (
	accountLimit = 1500
	lineWidth    = 160
)

// summary is plain text. What a person does next comes last, where a terminal leaves it in view.
func (t *try) summary() string {
	result := t.result
	ruling := summarize.RulingOn(&result.Case)
	verdict := append([]string{ruling.String()}, summarize.Plain(ruling.Verdict)...)
	var account []string
	if said := result.Fix.Ending.Account; said != "" {
		account = []string{"The fixer says:", "  " + indent(clip.Middle(said, accountLimit), "  ")}
	}
	var paragraphs []string
	for _, lines := range [][]string{verdict, account, summarize.Plain(ruling.Evidence), t.outputs()} {
		if len(lines) > 0 {
			paragraphs = append(paragraphs, strings.Join(lines, "\n"))
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func (t *try) outputs() []string {
	var lines []string
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%-11s %s", label+":", value))
		}
	}
	add("Cost", fmt.Sprintf("%s, %s", t.result.Cost, phrase.Count(t.result.Fix.Ending.Turns, "turn")))
	add("Transcript", fmt.Sprint("autofixd show --fix ", t.record.ID))
	add("Changed", clip.Line(strings.Join(t.result.Fix.Change.Paths(), ", "), lineWidth))
	add("Fixed copy", t.fixedCopy)
	if patch := t.result.PatchPath; patch != "" {
		add("Patch", patch)
		// In a subfolder git would silently leave out the files above it.
		add("Apply it", fmt.Sprintf("git -C %s apply %s", escape.ShellWord(t.fix.Source.Root), escape.ShellWord(patch)))
	}
	return lines
}

func indent(text, by string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+by)
}
