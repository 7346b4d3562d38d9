package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/verify/runner"
)

// NearestTest returns the test file that is named after a source file, or else the
// closest that imports it, or else one from the closest folder, or "". It is never
// the file itself, or one of except.
func (v *Verifier) NearestTest(file string, except ...string) string {
	candidates := slices.DeleteFunc(slices.Clone(v.source.Files()), func(test string) bool {
		return slices.Contains(except, test)
	})
	nearest := v.nearestTests(file, candidates)
	if len(nearest) == 0 {
		return ""
	}
	if subject(nearest[0]) == subject(file) {
		return nearest[0]
	}
	importers := slices.DeleteFunc(candidates, func(test string) bool {
		return !v.couldTest(test, file) || !v.importsAny(test, file)
	})
	return append(v.nearestTests(file, importers), nearest...)[0]
}

// nearestTests returns the test files that are named after a file, or else all
// of those in the closest folder.
func (v *Verifier) nearestTests(file string, candidates []string) (nearest []string) {
	var best []int
	for _, candidate := range candidates {
		if candidate == file || !v.couldTest(candidate, file) {
			continue
		}
		score := closeness(file, candidate)
		switch slices.Compare(score, best) {
		case 1:
			nearest, best = []string{candidate}, score
		case 0:
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// couldTest passes over tests in another language, unless file is in none, as a template is.
func (v *Verifier) couldTest(candidate, file string) bool {
	return (language(candidate) == language(file) || matchesAny(dataNames, path.Base(file))) && v.holdsTests(candidate)
}

// dataNames match files that code reads, and that the tests of that code thus cover.
var dataNames = []string{"*.{html,erb,twig,tmpl,gohtml,hbs,ejs,j2,jinja,sql,json,yaml,yml,toml,xml,properties,csv}"}

// nearChange returns those of tests that are nearest to a file of the fix, or in a file that imports one.
func (t *trial) nearChange(tests []runner.Test) []runner.Test {
	if len(tests) == 0 {
		return nil
	}
	var nearest []string
	for _, changed := range t.code {
		nearest = append(nearest, t.nearestTests(changed.Path, t.source.Files())...)
	}
	near, units := map[string]bool{}, unitsOf(tests)
	for _, candidate := range t.source.Files() {
		if !t.holdsTests(candidate) {
			continue
		}
		for unit := range units {
			if !near[unit] && t.unitIsIn(unit, candidate) {
				near[unit] = slices.Contains(nearest, candidate) || t.importsAny(candidate, t.code.paths()...)
			}
		}
	}
	return where(tests, func(test runner.Test) bool { return near[test.Unit] })
}

// unitIsIn reports whether a test file is where a unit was written. A unit that
// is not in the repository is a compiled copy or a class, and is told by its name.
func (v *Verifier) unitIsIn(unit, file string) bool {
	if runner.UnitOf(file) == unit {
		return true
	}
	parts := strings.FieldsFunc(path.Base(unit), func(r rune) bool { return strings.ContainsRune(`.$:\`, r) })
	name, _, _ := strings.Cut(path.Base(file), ".")
	return slices.Contains(parts, name) && !slices.Contains(v.source.Files(), unit)
}

var (
	importLine = regexp.MustCompile(`(?m)^.*\b(?:import|from|require\w*|use)\b.*$`)
	// importedPath is a module's path, with the names that Python takes from it.
	importedPath = regexp.MustCompile(`[\w-]+(?:(?:[./\\]|::| import )[\w-]+)*`)
	pathPart     = regexp.MustCompile(`[\w-]+`)
)

func (v *Verifier) importsAny(test string, files ...string) bool {
	source, err := v.source.ReadFile(test)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return language(file) == language(test) && imports(string(source), file)
	})
}

// imports reports whether source names a file in an import, by itself or after its folder.
func imports(source, file string) bool {
	module := strings.TrimSuffix(file, path.Ext(file))
	if name := path.Base(module); name == "index" || name == "__init__" {
		module = path.Dir(module)
	}
	lines := strings.Join(importLine.FindAllString(source, -1), "\n")
	for _, imported := range importedPath.FindAllString(lines, -1) {
		parts := slices.DeleteFunc(pathPart.FindAllString(imported, -1), func(part string) bool {
			return part == "import"
		})
		i := slices.Index(parts, path.Base(module))
		if i == 0 || i > 0 && parts[i-1] == path.Base(path.Dir(module)) {
			return true
		}
	}
	return false
}

// closeness ranks a test file, the weightiest measure first.
func closeness(file, test string) []int {
	from, to := folders(file), folders(test)
	shared := 0
	for shared < min(len(from), len(to)) && from[shared] == to[shared] {
		shared++
	}
	sameFolder, sameName := shared == len(from) && shared == len(to), subject(file) == subject(test)
	if language(file) == ".go" && !sameFolder {
		sameName = false // A Go file's tests are in its own package.
	}
	named := 0
	if sameName {
		named = 1
	}
	return []int{named, shared, -len(to)}
}

// folders leaves out the folders by which a tree of tests differs from the tree that it mirrors.
func folders(file string) []string {
	return slices.DeleteFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return slices.Contains([]string{".", "src", "lib", "main"}, folder) || matchesAny(testFolders, folder)
	})
}

// subject is a file's name without its extensions and its mark of a test.
func subject(file string) string {
	name := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	for _, mark := range []string{"tests", "test", "spec"} {
		name = strings.TrimPrefix(strings.TrimSuffix(name, mark), mark)
	}
	return strings.Trim(name, "._-")
}
