package config

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/job"
)

var (
	syntaxError   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	tabIndent     = regexp.MustCompile(`^[ -]*\t\s*[^\s#]`)
	noBreakLayout = regexp.MustCompile(`^[ -]*(?:\w+:?)?\x{a0}`)
	starredValue  = regexp.MustCompile(`^[^#"']*(?:: +|- +|\[|, *)(?:\*(?:\W|$)|@)`)
	// strayCharacter is how the library reports a tab or a starred value.
	strayCharacter = regexp.MustCompile(`tab character|cannot start any token|alphabetic or numeric`)
)

// syntaxProblem names the slips that the library's own words do not.
func syntaxProblem(path string, lines []string, err error) error {
	match := syntaxError.FindStringSubmatch(err.Error())
	number, reason := match[1], match[2]
	stray := strayCharacter.MatchString(reason)
	for i, line := range lines {
		at := fmt.Sprintf("%s:%d: ", path, i+1)
		switch {
		case stray && tabIndent.MatchString(line):
			return job.Misconfiguration(at+"this line is indented with a tab, which YAML forbids",
				"Indent with spaces.")
		case stray && starredValue.MatchString(line):
			return job.Misconfiguration(at+"YAML does not allow a bare value to start with * or @",
				"Put the value in quotes.")
		case strings.HasPrefix(line, "```"):
			return job.Misconfiguration(at+"this line is a Markdown fence", "Remove it, and the one at the end.")
		case noBreakLayout.MatchString(line):
			return noBreakSpace(at)
		}
	}
	return job.Misconfiguration(
		fmt.Sprintf("%s: this is not valid YAML (%s)", strings.TrimSuffix(path+":"+number, ":"), reason),
		"Check the indentation and quotes from there on. A value that holds a colon and a space needs quotes.")
}

func noBreakSpace(at string) error {
	return job.Misconfiguration(at+"this line has a no-break space, as text copied from a web page often does",
		"Type its spaces again.")
}

// checkMeaning refuses valid YAML that does not say what its author meant.
func checkMeaning(path string, lines [][]rune, node *yaml.Node) error {
	if node == nil {
		return nil
	}
	at := fmt.Sprintf("%s:%d: ", path, node.Line)
	line := lines[min(node.Line, len(lines))-1]
	written := line[min(node.Column-1, len(line)):]
	switch bare := node.Style == 0; {
	case len(written) > 1 && written[0] == '!' && written[1] != '!': // "! grep x" would run as "grep x"
		return job.Misconfiguration(at+"YAML drops a ! at the start of a value", "Put the value in quotes.")
	case strings.Contains(node.Value, "\uFFFD"):
		return job.Misconfiguration(at+"this line is not UTF-8 text", "Save the file as UTF-8.")
	case bare && strings.IndexAny(node.Value, "“”‘’„") == 0:
		return job.Misconfiguration(at+"this line has curly quotes", `Use straight ones (").`)
	case bare && strings.Contains(node.Value, "\u00a0"):
		return noBreakSpace(at)
	}
	for _, child := range node.Content {
		if err := checkMeaning(path, lines, child); err != nil {
			return err
		}
	}
	return nil
}

// runeLines lets a node's column, which counts characters, index its line.
func runeLines(lines []string) [][]rune {
	runes := make([][]rune, len(lines))
	for i, line := range lines {
		runes[i] = []rune(line)
	}
	return runes
}
