package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// doesNotLoad is how compilers and interpreters refuse a file. It stands in
// where a runner does not say so itself.
var doesNotLoad = regexp.MustCompile(`(?m)` + strings.Join([]string{
	`\[(build|setup) failed\]`, `^\S+\.go:\d+:\d+: `, // Go
	`^error(\[E\d+\]|: could not compile)`,                   // Rust
	`\berror (TS|CS|FS)\d+`,                                  // TypeScript, .NET
	`^\S+:\d+(:\d+)?: (fatal )?error\b`,                      // C, Java, Swift
	`undefined reference to`,                                 // linkers
	`COMPILATION ERROR|Compilation (failed|error)|^e: \S+kt`, // Maven, Gradle, Elixir, Kotlin
	`^(ImportError|ModuleNotFoundError|IndentationError)\b`,  // Python
	`Cannot find (module|package) |does not provide an export named`,
	`\(LoadError\)|PHP Parse error`,
}, "|"))

// missingName captures the name in a complaint that something does not exist.
var missingName = regexp.MustCompile(strings.Join([]string{
	`([\w$]+)\)?(?:\(\.\.\.\))?'? is not (?:a function|a constructor|defined)`,
	`(?:has no attribute|does not have the attribute|cannot import name|unexpected keyword argument|export named|Can't find variable:) '?([\w$]+)`,
	"(?i:undefined (?:method|function|local variable or method)|uninitialized constant) [`']?(?:[\\w\\\\]+::)*(\\w+)",
	"([\\w$]+)[`'\"]? (?:does not exist|not found|command not found)",
	`([\w$]+): (?:command )?not found`,
}, "|"))

// wrongArity is how Python and Ruby refuse a call that was written for another signature.
var wrongArity = regexp.MustCompile(`\(\) takes (?:from \d+ to )?\d+ positional arguments? but|\(\) missing \d+ required|wrong number of arguments \(given`)

// missingFile matches a line that complains of a file or a module that does not exist.
var missingFile = regexp.MustCompile(`(?im)^.*(?:no such file|ENOENT|cannot find (?:module|package)|no module named|cannot import name|failed to (?:load|resolve)|cannot load such file|can't open).*$`)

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
	exports  = regexp.MustCompile(`(?m)^export (?:\{[^}]*|[^=({\n]*)`)
	// mocked captures a name that a test gives to its mocking library as a string.
	mocked = regexp.MustCompile(`\b(?:spyOn|spy|stub|method|getter|replace)\(.*?, *['"]([\w$]+)['"]`)
)

// additions knows which names a change adds. In a language with no compiler, a
// test that uses one fails on the base like any other, without touching the bug.
type additions struct {
	parts
	// reported are the names whose absence is the production error itself.
	reported []string
	// reportedArity means that the production error is a call with the wrong arguments.
	reportedArity bool
}

func addedNames(change parts, task job.Task) additions {
	added := additions{parts: change}
	if task.Error.Latest != nil {
		for _, exception := range task.Error.Latest.Exceptions {
			added.reported = append(added.reported, captured(missingName, exception.Value)...)
			added.reportedArity = added.reportedArity || wrongArity.MatchString(exception.Value)
		}
	}
	return added
}

// usedBy reports whether a test's failure on the base may be only for lack of
// something that the change adds.
func (a additions) usedBy(test runner.Test) bool {
	if a.missingIn(test.Output) {
		return true
	}
	f, found := a.tests.holding(test)
	return found && a.declaredFor(f, body(f.after, test.Title()))
}

// usedAnywhere is usedBy for when the failing test is not known.
func (a additions) usedAnywhere() bool {
	return slices.ContainsFunc(a.tests, func(f file) bool { return a.declaredFor(f, f.after) })
}

// missingIn reports whether output misses a name, a parameter or a file that the change adds.
// A name that the tests do not use is missed by the product, which is a real bug.
func (a additions) missingIn(output string) bool {
	if !a.reportedArity && wrongArity.MatchString(output) {
		return true
	}
	for _, name := range captured(missingName, output) {
		if !slices.Contains(a.reported, name) && (a.code.adds(name) || a.code.exportsAnew(name)) && a.tests.adds(name) {
			return true
		}
	}
	complaints := word.FindAllString(strings.Join(missingFile.FindAllString(output, -1), "\n"), -1)
	return slices.ContainsFunc(a.code, func(f file) bool {
		stem := word.FindString(strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)))
		if stem == "index" || stem == "__init__" {
			stem = word.FindString(path.Base(path.Dir(f.Path)))
		}
		return f.Added() && slices.Contains(complaints, stem) && a.tests.adds(stem)
	})
}

// declaredFor reports whether source, from a test file, uses a name that the
// change declares.
func (a additions) declaredFor(test file, source string) bool {
	used := append(word.FindAllString(literals.ReplaceAllString(source, ""), -1), captured(mocked, source)...)
	for _, f := range a.code {
		if path.Ext(f.Path) == ".go" || language(f.Path) != language(test.Path) {
			continue
		}
		for _, name := range captured(declaration, requires.ReplaceAllString(f.after, "")) {
			if slices.Contains(used, name) && (occurrences(f.before, name) == 0 || f.exportsAnew(name)) && occurrences(test.before, name) == 0 &&
				!slices.Contains(a.reported, name) && !declaresLocally(test.after, name) {
				return true
			}
		}
	}
	return false
}

// literals are comments and plain strings, where a name is only mentioned.
var literals = regexp.MustCompile(`(?m)"[^"\n]*"|'[^'\n]*'|(^|\s)(//|#).*$`)

func declaresLocally(source, name string) bool {
	assignment := regexp.MustCompile(`(?m)^\s*(?:(?:const|let|var) )?` + regexp.QuoteMeta(name) + ` *=[^=].*$`).FindString(source)
	return assignment != "" && !strings.Contains(assignment, "require(") && !strings.Contains(assignment, "import(")
}

// adds reports whether one of the files has a name more often than it had.
func (list files) adds(name string) bool {
	return slices.ContainsFunc(list, func(f file) bool { return occurrences(f.after, name) > occurrences(f.before, name) })
}

// exportsAnew reports whether a file exports a name that it had kept to itself, or did not have.
func (f file) exportsAnew(name string) bool {
	exported := func(text string) bool {
		return occurrences(strings.Join(exports.FindAllString(text, -1), "\n"), name) > 0
	}
	return exported(f.after) && !exported(f.before)
}

func (list files) exportsAnew(name string) bool {
	return slices.ContainsFunc(list, func(f file) bool { return f.exportsAnew(name) })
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
	start := regexp.MustCompile("(?m)^([ \t]*).*(?:['\"`]" + regexp.QuoteMeta(title) + "['\"`]|def " + regexp.QuoteMeta(title) + `\().*\n?`)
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
