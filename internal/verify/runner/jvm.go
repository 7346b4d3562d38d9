package runner

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

var (
	// These keep the options that say where dependencies come from, and leave out the goals.
	mavenCall  = regexp.MustCompile(`[\w./]*\bmvnw?(?: (?:-o|--offline|-B|--batch-mode|-q|-Dmaven\.repo\.local=\S+))*`)
	gradleCall = regexp.MustCompile(`[\w./]*\bgradlew?(?: (?:--offline|--no-daemon))*`)

	jvmCompileError = regexp.MustCompile(`COMPILATION ERROR|Compilation (?:failure|failed|error)`)
)

var maven = runner{
	name: "Maven", parse: parseJVM, mayIdle: true, title: jvmMethod,
	command: func(t target) string {
		test := escape.ShellWord("-Dtest=" + jvmClass(t) + "#" + t.title)
		launcher := cmp.Or(mavenCall.FindString(t.line), "mvn")
		return launcher + " test " + test + " -Dsurefire.failIfNoSpecifiedTests=false"
	},
}

// Gradle reports a test by its display name, which its filter does not take.
var gradle = runner{
	name: "Gradle", parse: parseJVM, mayIdle: true, title: jvmMethod,
	command: func(t target) string {
		task := "test"
		if module, _, found := strings.Cut(t.file, "/src/"); found && !strings.HasPrefix(t.file, "src/") {
			task = ":" + strings.ReplaceAll(module, "/", ":") + ":test"
		}
		return cmp.Or(gradleCall.FindString(t.line), "./gradlew") + " " + escape.ShellWord(task) +
			" --info --tests " + escape.ShellWord(jvmClass(t))
	},
}

func jvmClass(t target) string {
	class, _, _ := strings.Cut(t.name, titleSeparator)
	return class
}

func jvmMethod(name string) string {
	method := lastTitle(name)
	if end := strings.IndexAny(method, "(["); end > 0 {
		return method[:end]
	}
	return method
}

// parseJVM reads the JUnit files of one build: each one's path and content, with a NUL after either.
func parseJVM(c call) (findings, error) {
	var found findings
	sources := jvmSources(c.files)
	for fields := bytes.Split(c.report, []byte{0}); len(fields) > 2; fields = fields[2:] {
		report := c.unit(string(fields[0]))
		tests, err := parseJUnit(fields[1], c.unit)
		if err != nil {
			return findings{}, fmt.Errorf("%s: %w", report, err)
		}
		for _, test := range tests {
			class := test.Unit
			simple := class[strings.LastIndex(class, ".")+1:]
			test.Name = strings.TrimSuffix(simple+titleSeparator+test.Name, titleSeparator)
			test.Unit = cmp.Or(sources.fileOf(class, report), class)
			found.tests = append(found.tests, test)
		}
	}
	// The hook keeps red tests from failing the build, so a failed build has another cause.
	if c.exit != "0" && jvmCompileError.MatchString(c.output) {
		found.tests = append(found.tests, Test{Key: Key{Name: c.runner}, Status: job.StatusUnloaded, Output: c.output})
	} else if c.exit != "0" {
		found.fault = c.output
	}
	return found, nil
}

// sourceFiles holds paths by their name without its extension.
type sourceFiles map[string][]string

func jvmSources(files fs.FS) sourceFiles {
	sources := sourceFiles{}
	// A folder that cannot be read only leaves its tests named by their class.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if ext := path.Ext(name); slices.Contains([]string{".java", ".kt", ".groovy", ".scala"}, ext) {
			stem := strings.TrimSuffix(path.Base(name), ext)
			sources[stem] = append(sources[stem], name)
		}
		return nil
	})
	return sources
}

// fileOf finds a class's source, or "". Of files with its name it takes the one in the
// report's module, and there the one in the class's package, which Kotlin does not insist on.
func (s sourceFiles) fileOf(class, report string) string {
	outer, _, _ := strings.Cut(class, "$")
	names := strings.Split(outer, ".")
	candidates := s[names[len(names)-1]]
	if len(candidates) == 0 {
		return ""
	}
	slices.Reverse(names)
	closeness := func(file string) []int {
		folders := strings.Split(path.Dir(file), "/")
		inModule := sharedStart(folders, strings.Split(report, "/"))
		slices.Reverse(folders)
		return []int{inModule, sharedStart(folders, names[1:])}
	}
	return slices.MaxFunc(candidates, func(a, b string) int { return slices.Compare(closeness(a), closeness(b)) })
}

func sharedStart(a, b []string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared
}
