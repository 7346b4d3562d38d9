package verify_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/source/crash"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/verify"
)

// scenario is one file of testdata, laid over the _project.txtar beside it.
//
// The text before the first file is YAML with these fields. Files under base/
// are the base commit, those under change/ are what the fixer wrote, and one
// under append/ is added to the end of the file of its name.
type scenario struct {
	// Needs names programs, or "runners" for what .ci/runners installs.
	Needs []string
	// Slow keeps a scenario for CI. A project with a real toolchain sets it, and its main scenarios clear it.
	Slow                          bool
	Dir, Setup, Build, Lint, Test string
	JUnit                         []string
	TestFiles                     []string `yaml:"test_files"`
	KnownFailures                 []string `yaml:"known_failures"`
	Timeout                       time.Duration
	Services                      []job.Service
	// Error is the production error.
	Error crash.Exception
	// Site is a file in its stack trace.
	Site string
	// Omit and OmitBase leave out files of the project; Delete is part of the change.
	Omit, Delete []string
	OmitBase     []string `yaml:"omit_base"`
	// Unlucky names the steps during which a file called "unlucky" exists, for flaky tests.
	Unlucky []string
	Want    expectation

	base, change map[string]string
}

// expectation is the verdict. Outcome and Reasons are always compared, the rest when given.
type expectation struct {
	// Outcome is draft unless given. Ready means proven unless Unproven is set.
	Outcome  job.Outcome
	Unproven bool
	Reasons  []job.ReasonCode
	// Text and Detail are parts of the first reason.
	Text, Detail string
	BeyondRepair bool `yaml:"beyond_repair"`
	// Broken is part of the error, for a base that cannot be checked.
	Broken string

	// Suite is passed/failed/skipped before and after.
	Suite string
	// Reproduce is the files that are taken out, and after " | " the command.
	Reproduce string
	// Expectations is part of the old and new lines of edited tests.
	Expectations string
	// Refusal is part of the advice on what the sandbox refused.
	Refusal                string
	Runners, Checks, Flaky []string
	AlreadyRed             []string `yaml:"already_red"`
	NewTests               []string `yaml:"new_tests"`
	OldTests               []string `yaml:"old_tests"`
	MentionsTest           string   `yaml:"mentions_test"`
	NotInFailure           string   `yaml:"not_in_failure"`
	ShowsError             *bool    `yaml:"shows_error"`
	// Log is every step and note; Note and Warning are parts of one event.
	Log           []string
	Note, Warning string
}

func loadScenario(t *testing.T, name string) scenario {
	t.Helper()
	s := scenario{Timeout: 5 * time.Minute, base: map[string]string{}, change: map[string]string{}}
	appended := map[string]string{}
	for _, file := range []string{path.Dir(name) + "/_project", name} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", file+".txtar"))
		expect.NoError(t, err)
		decoder := yaml.NewDecoder(bytes.NewReader(archive.Comment))
		decoder.KnownFields(true)
		expect.NoError(t, decoder.Decode(&s))
		maps.DeleteFunc(s.base, func(name, _ string) bool { return slices.Contains(s.OmitBase, name) })
		maps.DeleteFunc(s.change, func(name, _ string) bool { return slices.Contains(s.Omit, name) })
		for _, file := range archive.Files {
			side, name, _ := strings.Cut(file.Name, "/")
			map[string]map[string]string{"base": s.base, "change": s.change, "append": appended}[side][name] = string(file.Data)
		}
	}
	for name, text := range appended {
		if _, changed := s.change[name]; !changed {
			s.change[name] = s.base[name]
		}
		s.change[name] += text
	}
	return s
}

var workFolder = regexp.MustCompile(`work( |%20)dir/current`)

func TestScenarios(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*/[^_]*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file, "testdata/"), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := loadScenario(t, name)
			p := newProject(t, s)
			verifier, err := p.verifier(s.settings())
			if s.Want.Broken != "" {
				if !errors.Is(err, verify.ErrBroken) || job.KindOf(err) != job.Lasting || !strings.Contains(err.Error(), s.Want.Broken) {
					t.Fatalf("New: %v\nwant a broken project, with %q", err, s.Want.Broken)
				}
				return
			}
			expect.NoError(t, err)
			verdict, err := verifier.Check(p.ctx, p.task, p.change)
			expect.NoError(t, err)
			s.Want.compareVerdict(t, verdict)
			s.Want.compareEvidence(t, verdict.Evidence, p.task.Base.Commit)
			s.Want.compareEvents(t, p)
			if shown := fmt.Sprintf("%+v", verdict); workFolder.MatchString(shown) {
				t.Error("the verdict shows the workspace's path")
			}
			if s.Want.Reproduce != "" {
				p.reproduce(t, verdict.Evidence.Reproduce)
			}
			if t.Failed() {
				t.Logf("%+v\n%s", verdict, strings.Join(p.texts(progress.Step, progress.Info), "\n"))
			}
		})
	}
}

func (s scenario) settings() verify.Settings {
	return verify.Settings{
		Commands: job.Commands{Dir: s.Dir, Setup: s.Setup, Build: s.Build, Lint: s.Lint, Test: s.Test},
		JUnit:    s.JUnit, TestFiles: s.TestFiles, KnownFailures: s.KnownFailures, Timeout: s.Timeout,
	}
}

func (want expectation) compareVerdict(t *testing.T, verdict job.Verdict) {
	t.Helper()
	var codes []job.ReasonCode
	for _, reason := range verdict.Reasons {
		codes = append(codes, reason.Code)
	}
	if want.Outcome == "" {
		want.Outcome = job.Draft
	}
	proven := want.Outcome == job.Ready && !want.Unproven
	if verdict.Outcome != want.Outcome || verdict.Proven != proven || !slices.Equal(codes, want.Reasons) {
		t.Errorf("got %s, proven %t, %v; want %s, proven %t, %v", verdict.Outcome, verdict.Proven, codes, want.Outcome, proven, want.Reasons)
	}
	if proven && (verdict.Evidence.Reproduce == "" || verdict.Evidence.Failure == "") {
		t.Error("a proof lacks its command or its failure")
	}
	if len(verdict.Reasons) > 0 {
		reason := verdict.Reasons[0]
		contains(t, "text", reason.Text, want.Text)
		contains(t, "detail", reason.Detail, want.Detail)
		if reason.Repairable == want.BeyondRepair {
			t.Errorf("repairable is %t", reason.Repairable)
		}
	}
}

func (want expectation) compareEvidence(t *testing.T, evidence job.Evidence, base string) {
	t.Helper()
	var checks, newTests, oldTests []string
	for _, check := range evidence.Checks {
		checks = append(checks, fmt.Sprintf("%s: %s, %s", check.Name, check.Before, check.After))
	}
	for _, test := range evidence.NewTests {
		newTests = append(newTests, fmt.Sprintf("%s: %s: %s, %s", test.File, test.Name, test.Before, test.After))
		if test.Old {
			oldTests = append(oldTests, test.Name)
		}
	}
	sameText(t, "base", evidence.Base, base)
	sameText(t, "suite", tally(evidence.SuiteBefore)+", "+tally(evidence.SuiteAfter), want.Suite)
	sameText(t, "command", strings.Join(evidence.FixFiles, " ")+" | "+evidence.FailingCommand, want.Reproduce)
	contains(t, "expectations", evidence.Expectations, want.Expectations)
	contains(t, "refusal", evidence.Refusal, want.Refusal)
	sameList(t, "runners", evidence.Runners, want.Runners)
	sameList(t, "checks", checks, want.Checks)
	sameList(t, "flaky", evidence.Flaky, want.Flaky)
	sameList(t, "already red", evidence.AlreadyRed, want.AlreadyRed)
	sameList(t, "old tests", oldTests, want.OldTests)
	sameList(t, "new tests", newTests, want.NewTests)
	contains(t, "new tests", strings.Join(newTests, "\n"), want.MentionsTest)
	if want.NotInFailure != "" && strings.Contains(evidence.Failure, want.NotInFailure) {
		t.Errorf("the failure shows %q", want.NotInFailure)
	}
	if want.ShowsError != nil && evidence.ShowsError != *want.ShowsError {
		t.Errorf("shows the error: %t", evidence.ShowsError)
	}
}

func (want expectation) compareEvents(t *testing.T, p *project) {
	t.Helper()
	sameList(t, "log", p.texts(progress.Step, progress.Info), want.Log)
	contains(t, "notes", strings.Join(p.texts(progress.Info), "\n"), want.Note)
	contains(t, "warnings", strings.Join(p.texts(progress.Warning), "\n"), want.Warning)
}

func tally(counts *job.Tally) string {
	if counts == nil {
		return "none"
	}
	return fmt.Sprintf("%d/%d/%d", counts.Passed, counts.Failed, counts.Skipped)
}

func sameText(t *testing.T, what, got, want string) {
	t.Helper()
	if want != "" && got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func sameList(t *testing.T, what string, got, want []string) {
	t.Helper()
	if want != nil && !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s lacks %q:\n%s", what, want, got)
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		expect.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		expect.NoError(t, os.WriteFile(name, []byte(content), 0o644))
	}
}
