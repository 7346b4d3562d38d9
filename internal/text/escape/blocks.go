package escape

import (
	"regexp"
	"strings"
)

var (
	fenceStart = regexp.MustCompile("^(\\s*)(?:(`{3,})([^`]*)|(~{3,})(.*))$")
	listItem   = regexp.MustCompile(`^(\s*)(?:[-*+]|(\d{1,9}[.)]))\s+(\S.*)$`)
	// Older servers lose track of a long fence and would run these lines.
	directive = regexp.MustCompile(`(?m)^(?:/\w+(?:[^\S\n]|$)|::include\{)`)
	// Only names that merely colour: mermaid, math, plantuml and others run or load things.
	language = regexp.MustCompile(
		`^(?:bash|c|console|cpp|csharp|css|diff|elixir|go|html|java|javascript|js|json|jsx|kotlin|php|py|python|rb|ruby|rust|scala|sh|shell|sql|swift|text|toml|ts|tsx|typescript|xml|yaml|yml)?$`)
)

// Block returns text as a fenced block, with a newline before and after it.
// It belongs at the top level of a body, never in a list or a quote.
func Block(text string) string { return defuse(fenced("", clean(text, blockLimit))) }

func fenced(info, content string) string {
	if !language.MatchString(info) {
		info, content = "", info+"\n"+content
	}
	fence := strings.Repeat("`", max(longestRun(content)+1, 3))
	content = directive.ReplaceAllString(strings.TrimSuffix(content, "\n"), " $0")
	return "\n" + fence + info + "\n" + content + "\n" + fence + "\n"
}

// Prose returns a model's Markdown with its paragraphs, lists, code spans and
// fenced blocks. All else, headings and emphasis too, shows as it was typed.
// Like a Block, it belongs at the top level of a body.
func Prose(text string) string {
	var (
		out   []string
		lists nesting
	)
	lines := strings.Split(strings.TrimSuffix(clean(text, blockLimit), "\n"), "\n")
	for len(lines) > 0 {
		line := strings.TrimRight(lines[0], " \t")
		lines = lines[1:]
		afterBreak := len(out) == 0 || out[len(out)-1] == "" || strings.HasSuffix(out[len(out)-1], "\n")
		if opening := fenceStart.FindStringSubmatch(line); opening != nil {
			var content string
			content, lines = cutFence(lines, opening[1], opening[2]+opening[4])
			out, lists = append(trimBlank(out), fenced(strings.TrimSpace(opening[3]+opening[5]), content)), nil
		} else if item := listItem.FindStringSubmatch(line); item != nil {
			out = append(out, lists.marker(len(item[1]), item[2])+inline(strings.TrimSpace(item[3]), span))
		} else if line = strings.TrimSpace(line); line != "" {
			if afterBreak {
				lists = nil
			}
			out = append(out, inline(line, span))
		} else if !afterBreak {
			out = append(out, "")
		}
	}
	return defuse(strings.Join(trimBlank(out), "\n"))
}

func trimBlank(lines []string) []string {
	if last := len(lines) - 1; last >= 0 && lines[last] == "" {
		return lines[:last]
	}
	return lines
}

// cutFence takes the lines up to the closing fence, or all of them, less the
// opening fence's indent.
func cutFence(lines []string, indent, fence string) (content string, rest []string) {
	var out strings.Builder
	for i, line := range lines {
		if bare := strings.TrimSpace(line); strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
			return out.String(), lines[i+1:]
		}
		out.WriteString(strings.TrimPrefix(line, indent) + "\n")
	}
	return out.String(), nil
}

// nesting holds the open list items, the outermost first.
type nesting []struct{ typedIndent, contentColumn int }

const nestingLimit = 4

// marker opens an item and returns its indent and bullet or number. The bullet is
// not the "-" of our own lists, which a list beside them would otherwise join.
func (n *nesting) marker(typedIndent int, number string) string {
	open := *n
	for len(open) >= nestingLimit || len(open) > 0 && open[len(open)-1].typedIndent >= typedIndent {
		open = open[:len(open)-1]
	}
	marker := "* "
	if number != "" {
		marker = number + " "
	}
	if len(open) > 0 {
		marker = strings.Repeat(" ", open[len(open)-1].contentColumn) + marker
	}
	*n = append(open, nesting{{typedIndent, len(marker)}}...)
	return marker
}
