package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const scriptExtensions = "{js,jsx,ts,tsx,mjs,cjs,mts,cts}"

// testNames match the names of files that hold tests, wherever they are.
var testNames = []string{
	"*_test.{go,py,rb,rs,exs,dart,c,cc,cpp,sh}",
	"*{.,_,-}{test,spec}." + scriptExtensions,
	"{test,test-*}." + scriptExtensions,
	"{test_*,tests}.{py,rb,rs,c,cc,cpp,sh}",
	"*_spec.rb",
	"*{Test,Tests}.{java,kt,scala,groovy,cs,php,swift}",
	"*.bats",
}

// supportNames and testFolders match what tests use: helpers, mocks, fixtures and snapshots.
var (
	supportNames = []string{
		"conftest.py", "*.{snap,golden}", "{test,run[-_]test,run[-_]tests}.sh", "*.test-d.ts",
		"{setupTests,testUtils,testHelpers,*.mock,*.mocks,*.fixture,*.fixtures,*.cy}." + scriptExtensions,
		"{mock_*,*_mock}.go",
	}
	testFolders = []string{
		"{test,tests,Tests,spec,specs,e2e,testdata,test[-_]data,fixtures,testFixtures,mocks,cypress}",
		"{testutil,testutils,test[-_]utils,testhelpers,test[-_]helpers}",
		"__{tests,mocks,fixtures,snapshots}__",
		"*.{Test,Tests}",
	}
)

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// IsTestFile reports whether a file is part of the tests and not of the product.
func (v *Verifier) IsTestFile(file string) bool { return v.settings.isTestFile(file) }

func (s Settings) isTestFile(file string) bool {
	// The project's own folder may be called anything.
	inside := strings.TrimPrefix(file, path.Clean(s.Commands.Dir)+"/")
	if matchesAny(s.TestFiles, file) || matchesAny(s.TestFiles, inside) {
		return true
	}
	if matchesAny(testNames, path.Base(file)) || matchesAny(supportNames, path.Base(file)) {
		return true
	}
	return slices.ContainsFunc(strings.Split(path.Dir(inside), "/"), func(folder string) bool { return matchesAny(testFolders, folder) })
}

// NearestTest returns the test file nearest to a source file, or "". It prefers
// one named after the file, then one in the closest folder.
func (v *Verifier) NearestTest(file string) string {
	nearest, best := "", []int{}
	for _, candidate := range v.source.Files() {
		if candidate == file || language(candidate) != language(file) || !v.holdsTests(candidate) {
			continue
		}
		if score := closeness(file, candidate); slices.Compare(score, best) > 0 {
			nearest, best = candidate, score
		}
	}
	return nearest
}

// holdsTests tells tests from their helpers, by name or by what ran on the base.
func (v *Verifier) holdsTests(file string) bool {
	if !v.settings.isTestFile(file) || strings.Contains("/"+file, "/testdata/") {
		return false
	}
	// Rust has no naming rule: every file directly in tests/ is one.
	return matchesAny(testNames, path.Base(file)) || matchesAny([]string{"**/tests/*.rs"}, file) ||
		matchesAny(v.settings.TestFiles, file) || v.units[file]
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

func language(file string) string {
	if matchesAny([]string{"*." + scriptExtensions, "*.{vue,svelte}"}, path.Base(file)) {
		return ".js"
	}
	return path.Ext(file)
}
