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

// missingName captures the name in an interpreter's complaint that something does not exist.
var missingName = regexp.MustCompile(strings.Join([]string{
	`([\w$]+)\)?(?:\(\.\.\.\))?'? is not (?:a function|a constructor|defined)`,
	`(?:has no attribute|does not have the attribute|cannot import name|unexpected keyword argument) '([\w$]+)`,
	`(?:export named|Can't find variable:) '?([\w$]+)`,
	"(?i:undefined (?:method|function|local variable or method)|uninitialized constant) [`']?(?:[\\w\\\\]+::)*(\\w+)",
	"Property `([\\w$]+)` does not exist",
	`: (?:line )?\d+: (\w+): (?:command )?not found`,
}, "|"))

// wrongArguments is how Python and Ruby refuse a call that was written for another signature.
var wrongArguments = regexp.MustCompile(`\(\) (?:takes (?:from \d+ to )?\d+ positional|missing \d+ required|` +
	`got an unexpected keyword)|wrong number of arguments \(given|(?:unknown|missing) keywords?: :`)

// missingFile matches a line that complains of a file or a module that does not exist.
var missingFile = regexp.MustCompile(
	`(?im)^.*(?:no such file|ENOENT|cannot find (?:module|package)|no module named|cannot import name|failed to (?:load|resolve)|cannot load such file|can't open).*$`)

// additions knows which names a change adds. In a language with no compiler, a
// test that uses one fails on the base like any other, without touching the bug.
// A failure's words only say where to look: the change's source decides.
type additions struct {
	parts
	// reported is the production error. A name that it misses is the bug itself.
	reported string
}

func addedNames(change parts, task job.Task) additions {
	added := additions{parts: change, reported: task.Error.Reported}
	if task.Error.Latest != nil {
		for _, exception := range task.Error.Latest.Exceptions {
			added.reported += "\n" + exception.Value
		}
	}
	return added
}

// usedBy reports whether a test's failure on the base may be only for lack of
// something that the change adds. others ran beside it.
func (a additions) usedBy(test runner.Test, others []runner.Test) bool {
	if a.missesName(test.Output) || a.missesFile(test.Output) {
		return true
	}
	f, found := a.tests.holding(test)
	if !found {
		return a.refusesCall(test.Output) && a.callsChangedSignature(a.tests.added())
	}
	return a.declaredFor(f, body(f.after, test.Title())) ||
		a.refusesCall(test.Output) && a.callsChangedSignature(withoutOthers(f.after, test, others))
}

// usedAnywhere is usedBy for when the failing test is not known.
func (a additions) usedAnywhere(output string) bool {
	return a.missesName(output) || a.missesFile(output) ||
		a.refusesCall(output) && a.callsChangedSignature(a.tests.added()) ||
		slices.ContainsFunc(a.tests, func(f file) bool { return a.declaredFor(f, f.after) })
}

// missesName reports whether output misses a name that the change brings in and its tests use.
// One that they do not use is missed by the product, which is a real bug.
func (a additions) missesName(output string) bool {
	return slices.ContainsFunc(missingName.FindAllStringSubmatch(output, -1), func(match []string) bool {
		name := strings.Join(match[1:], "")
		// A failure also prints the message that its test expects.
		expected := strings.Contains(a.tests.added(), match[0])
		return !expected && !a.isReported(name) && a.tests.adds(name) &&
			slices.ContainsFunc(a.code, func(f file) bool { return f.introduces(name) })
	})
}

func (a additions) isReported(name string) bool {
	return slices.Contains(captured(missingName, a.reported), name)
}

// missesFile reports whether output misses a file that the change adds and its tests name.
func (a additions) missesFile(output string) bool {
	complaints := word.FindAllString(strings.Join(missingFile.FindAllString(output, -1), "\n"), -1)
	return slices.ContainsFunc(a.code, func(f file) bool {
		stem := word.FindString(strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)))
		if stem == "index" || stem == "__init__" {
			stem = word.FindString(path.Base(path.Dir(f.Path)))
		}
		// Only a module goes by its stem.
		named := !matchesAny(dataNames, path.Base(f.Path)) || strings.Contains(a.tests.added(), path.Base(f.Path))
		return f.Added() && slices.Contains(complaints, stem) && a.tests.adds(stem) && named
	})
}

func (a additions) refusesCall(output string) bool {
	return wrongArguments.MatchString(output) && !wrongArguments.MatchString(a.reported)
}

// callsChangedSignature reports whether a test's source calls a function to which the change gives other parameters.
func (a additions) callsChangedSignature(source string) bool {
	source = literals.ReplaceAllString(source, "")
	for _, f := range a.code {
		before := signatures(f.before)
		for _, now := range signatures(f.after) {
			call := regexp.MustCompile(`\b` + now.name + `(?:\(|\.new\b)|\.` + now.name + ` `)
			if !slices.Contains(before, now) && call.MatchString(source) {
				return true
			}
		}
	}
	return false
}

// declaredFor reports whether source, from a test file, uses a name that the
// change declares.
func (a additions) declaredFor(test file, source string) bool {
	used := append(word.FindAllString(literals.ReplaceAllString(source, ""), -1), captured(mocked, source)...)
	for _, f := range a.code {
		// Go and Python always say so when a name is missing, and a method that is new to a file may override another.
		if slices.Contains([]string{".go", ".py"}, path.Ext(f.Path)) || language(f.Path) != language(test.Path) {
			continue
		}
		for _, name := range declared(f.after) {
			if !slices.Contains(used, name) || occurrences(test.before, name) > 0 {
				continue
			}
			fresh := f.exportsAnew(name) || language(f.Path) != ".js" && occurrences(f.before, name) == 0
			if fresh && !a.isReported(name) && !declaresLocally(test.after, name) {
				return true
			}
		}
	}
	return false
}
