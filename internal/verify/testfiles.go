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
	"tests_*.py",
	"*_spec.rb",
	"*[a-z0-9]IT.{java,kt}",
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
		"{integration,functional,android,common,jvm}Test",
	}
)

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// IsTestFile reports whether a file is part of the tests and not of the product.
func (v *Verifier) IsTestFile(file string) bool { return v.settings.IsTestFile(file) }

// IsTestFile needs no run of the tests.
func (s Settings) IsTestFile(file string) bool {
	// The project's own folder may be called anything.
	inside := strings.TrimPrefix(file, path.Clean(s.Commands.Dir)+"/")
	if matchesAny(s.TestFiles, file) || matchesAny(s.TestFiles, inside) {
		return true
	}
	if matchesAny(testNames, path.Base(file)) || matchesAny(supportNames, path.Base(file)) {
		return true
	}
	return slices.ContainsFunc(strings.Split(path.Dir(inside), "/"), func(folder string) bool {
		return matchesAny(testFolders, folder)
	})
}

// holdsTests tells tests from their helpers, by name or by what ran on the base.
func (v *Verifier) holdsTests(file string) bool {
	if !v.settings.IsTestFile(file) || strings.Contains("/"+file, "/testdata/") {
		return false
	}
	// Rust has no naming rule: every file directly in tests/ is one.
	return matchesAny(testNames, path.Base(file)) || matchesAny([]string{"**/tests/*.rs"}, file) ||
		matchesAny(v.settings.TestFiles, file) || v.units[file]
}

func language(file string) string {
	if matchesAny([]string{"*." + scriptExtensions, "*.{vue,svelte}"}, path.Base(file)) {
		return ".js"
	}
	return path.Ext(file)
}
