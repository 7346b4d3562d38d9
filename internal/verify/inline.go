package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	rustTests = regexp.MustCompile(
		"(?ms)^#\\[(?:cfg\\(test\\)|(?:\\w+::)?test)\\]\\s+(?:#[^\\n]*\\s+)*[^\\n]*\\{\\s*?\\n.*?^\\}|^\\s*//[/!] " +
			"```.*?^\\s*//[/!] ```")
	doctests    = regexp.MustCompile(`(?m)^\s*(?:>>>|iex>) .*(?:\n[ \t]*[^\s"'].*|\n[ \t]*["'][^"'\n].*)*`)
	vitestTests = regexp.MustCompile(`(?ms)^if \(import\.meta\.vitest\).*?^\}`)
)

// inlineTests returns the lines of the tests that are written inside a source file.
func inlineTests(name, content string) []string {
	var pattern *regexp.Regexp
	switch language(path.Base(name)) {
	case ".rs":
		pattern = rustTests
	case ".py", ".ex":
		pattern = doctests
	case ".js":
		pattern = vitestTests
	default:
		return nil
	}
	var lines []string
	for line := range strings.Lines(strings.Join(pattern.FindAllString(content, -1), "\n")) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (list files) withNewInlineTests() files {
	return slices.DeleteFunc(slices.Clone(list), func(f file) bool {
		return containsAll(inlineTests(f.Path, f.before), inlineTests(f.Path, f.after))
	})
}

func (list files) withEditedInlineTests() files {
	return slices.DeleteFunc(slices.Clone(list), func(f file) bool {
		return containsAll(inlineTests(f.Path, f.after), inlineTests(f.Path, f.before))
	})
}

// containsAll reports whether lines has all of wanted, in order.
func containsAll(lines, wanted []string) bool {
	for _, line := range lines {
		if len(wanted) > 0 && wanted[0] == line {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
