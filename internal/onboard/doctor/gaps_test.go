package doctor

import (
	"slices"
	"testing"
	"testing/fstest"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/verify"
	"autofixd/internal/verify/runner"
)

func noted(examine func(Sheet)) (text string) {
	examine(Sheet{Add: func(line Line) { text += line.Text + "\n" + line.Remedy }})
	return text
}

func TestALintCommandThatWouldRewriteIsSeenBehindItsScript(t *testing.T) {
	repo := fstest.MapFS{"package.json": {Data: []byte(
		`{"scripts":{"lint":"npm run es","es":"eslint . --fix","dry":"eslint --fix-dry-run"}}`)}}
	for lint, rewrites := range map[string]bool{
		"npm run lint": true, "prettier --write .": true, "gofmt -l -w .": true,
		"bundle exec rubocop -A": true, "go fmt ./...": true,
		"npm run dry": false, "ruff check --no-fix": false, "gofmt -l .": false,
		"npm run dry -w shop": false, "eslint --fix=false": false,
	} {
		text := noted(func(s Sheet) { s.rewritingLint(repo, job.Commands{Lint: lint}, nil) })
		expect.Equal(t, lint, text != "", rewrites)
	}
}

func TestALintCommandThatWouldRewriteIsSeenInAWorkspace(t *testing.T) {
	repo := fstest.MapFS{
		"package.json":          {Data: []byte(`{"scripts":{"lint":"turbo lint","types":"turbo types"}}`)},
		"apps/api/package.json": {Data: []byte(`{"scripts":{"lint":"npm run es","es":"eslint --fix","types":"tsc"}}`)},
		"web/package.json":      {Data: []byte(`{"scripts":{"lint":"eslint ."}}`)},
	}
	for lint, rewrites := range map[string]bool{
		"yarn lint": true, "pnpm -r es": true, "npm run es --workspaces": true, "nx run-many -t lint": true,
		"yarn types": false, "npm run es": false, "turbo lint --filter=web": false, "pnpm -r -F web es": false,
	} {
		text := noted(func(s Sheet) { s.rewritingLint(repo, job.Commands{Lint: lint}, nil) })
		expect.Equal(t, lint, text != "", rewrites)
	}
}

func TestManySkipsSayWhatTheyLack(t *testing.T) {
	skips := slices.Concat(
		[]runner.Test{{Output: "could not import 'lxml'"}, {Key: runner.Key{Unit: "cart.test.js"}}},
		[]runner.Test{{Output: "a_test.go:9: set TEST_DB for Postgres"},
			{Output: "b_test.go:12: set TEST_DB for Postgres"}})
	among := func(passed int) string {
		return noted(func(s Sheet) {
			s.manySkips(verify.BaseRun{Tally: &job.Tally{Passed: passed, Skipped: 4}, Skipped: skips})
		})
	}
	expect.Text(t, among(36), "4 of 40 tests skip", "2: set TEST_DB for Postgres\n1: could",
		"in cart.test.js", "lack TEST_DB, Postgres, lxml.")
	expect.Equal(t, "a few among many", among(37), "")
}

func TestALongCommandIsNamedByItsStart(t *testing.T) {
	expect.Equal(t, "three lines", brief("npm run types &&\nnpm run lint &&\nnpm run format\n"),
		"`npm run types` (and 2 more lines)")
	expect.Equal(t, "after a sourced file", brief(". ~/venv/bin/activate &&\nmypy app"), "`mypy app`")
	expect.Equal(t, "only a sourced file", brief(". ./check.sh"), "`. ./check.sh`")
}

func TestAFaultNamesEveryRedTest(t *testing.T) {
	var fared Fared
	fared.add(verify.BaseRun{Step: "test", Failures: "FAIL TestFirst", Red: []string{"TestFirst", "TestLast"}})
	expect.Text(t, fared.Faults[0].Output, "TestLast", "FAIL TestFirst")
}
