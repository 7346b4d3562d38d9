package verify

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/text/linediff"
	"autofixd/internal/verify/runner"
)

// declaration captures a name that other files of a script language can use.
var declaration = regexp.MustCompile(`(?m)` + strings.Join([]string{
	`^(?:export )?(?:default )?(?:async )?(?:function\*?|class|const|let|var|enum) ([\w$]+)`,
	`^(?:module\.)?exports\.([\w$]+) *=`,
	`^\s+(?:public )?(?:static (?:readonly |async |get )*|get )([\w$]+)`,
	`^\s*(?:async )?def (?:self\.)?(\w+)`,
	`^(\w+) *(?::[^=\n]+)?=[^=]`,
}, "|"))

var (
	word = regexp.MustCompile(`[\w$]+`)
	// requires look like declarations, and are imports.
	requires = regexp.MustCompile(`(?m)^(?:const|let|var) [\w$]+ *= *require\(.*`)
	// exports are the parts of a JavaScript module that name what others can reach.
	exports = regexp.MustCompile(`(?m)^export (?:\{[^}]*|[^=({\n]*)|^\s+(?:public )?(?:static|get) [^=({\n]*|` +
		`^(?:module\.)?exports(?:\.[\w$]+| *= *(?:\{[^}]*|[\w$]+))`)
	// signature captures a class's name, or a function's name and parameters, in Python or Ruby.
	signature = regexp.MustCompile(
		`(?m)^\s*(?:class (\w+)|(?:async )?def (?:self\.)?(\w+)(\((?s:.*?)\)(?:.*:)?\s*$|.*))`)
	// mocked captures a name that a test gives to its mocking library as a string.
	mocked = regexp.MustCompile(`\b(?:spyOn|spy|stub|method|getter|replace)\(.*?, *['"]([\w$]+)['"]`)
)

type callable struct{ name, parameters string }

// signatures lists a file's functions. A constructor goes by its class's name.
func signatures(source string) (found []callable) {
	class := ""
	for _, match := range signature.FindAllStringSubmatch(source, -1) {
		switch name := match[2]; name {
		case "":
			class = match[1]
		case "__init__", "initialize":
			found = append(found, callable{class, match[3]})
		default:
			found = append(found, callable{name, match[3]})
		}
	}
	return found
}

// withoutOthers leaves of a test's file the test itself, and the helpers that it may call.
func withoutOthers(source string, test runner.Test, others []runner.Test) string {
	for _, other := range others {
		if other.Unit == test.Unit && other.Title() != test.Title() {
			source = strings.Replace(source, body(source, other.Title()), "", 1)
		}
	}
	return source
}

func declared(source string) []string {
	return captured(declaration, requires.ReplaceAllString(source, ""))
}

// introduces reports whether a file's code has a name that it lacked, or declares or exports it anew.
func (f file) introduces(name string) bool {
	inCode := func(source string) bool { return occurrences(literals.ReplaceAllString(source, ""), name) > 0 }
	declarations := func(source string) int { return occurrences(strings.Join(declared(source), " "), name) }
	return inCode(f.after) && !inCode(f.before) || declarations(f.after) > declarations(f.before) || f.exportsAnew(name)
}

// literals are comments and plain strings, where a name is only mentioned.
var literals = regexp.MustCompile(`(?m)"[^"\n]*"|'[^'\n]*'|(^|\s)(//|#).*$`)

func declaresLocally(source, name string) bool {
	pattern := regexp.MustCompile(`(?m)^\s*(?:(?:const|let|var) )?` + regexp.QuoteMeta(name) + ` *=[^=].*$`)
	assignment := pattern.FindString(source)
	return assignment != "" && !strings.Contains(assignment, "require(") && !strings.Contains(assignment, "import(")
}

// adds reports whether one of the files has a name more often than it had.
func (list files) adds(name string) bool {
	return slices.ContainsFunc(list, func(f file) bool {
		return occurrences(f.after, name) > occurrences(f.before, name)
	})
}

// exportsAnew reports whether a file exports a name that it had kept to itself, or did not have.
func (f file) exportsAnew(name string) bool {
	exported := func(text string) bool {
		return occurrences(strings.Join(exports.FindAllString(text, -1), "\n"), name) > 0
	}
	return exported(f.after) && !exported(f.before)
}

// added joins the lines that are new in the files.
func (list files) added() string {
	var lines strings.Builder
	for _, f := range list {
		lines.WriteString(linediff.Added(f.before, f.after))
	}
	return lines.String()
}

func occurrences(text, name string) int {
	count := 0
	for _, found := range word.FindAllString(text, -1) {
		if found == name {
			count++
		}
	}
	return count
}

// captured returns what the groups of a pattern's alternatives matched.
func captured(pattern *regexp.Regexp, text string) []string {
	var names []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
}

// body returns the line that declares a test and the lines indented under it.
func body(source, title string) string {
	title = regexp.QuoteMeta(title)
	start := regexp.MustCompile("(?m)^([ \t]*).*(?:['\"`]" + title + "['\"`]|(?:def|func) " + title + `\().*\n?`)
	match := start.FindStringSubmatchIndex(source)
	if match == nil {
		return ""
	}
	end, indent := match[1], match[3]-match[2]
	for line := range strings.Lines(source[end:]) {
		if strings.TrimSpace(line) != "" && len(line)-len(strings.TrimLeft(line, " \t")) <= indent {
			break
		}
		end += len(line)
	}
	return source[match[0]:end]
}
