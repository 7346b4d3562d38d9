package guard

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"autofixd/internal/job"
	"autofixd/internal/text/redact"
)

const ownSecret = "the-daemons-own-token"

// spelledBlobs is a store in which a blob's name is "#" and its content.
type spelledBlobs struct{}

func (spelledBlobs) ReadBlob(hash string) ([]byte, error) {
	content, ok := strings.CutPrefix(hash, "#")
	if !ok {
		return nil, os.ErrNotExist
	}
	return []byte(content), nil
}

func text(content string) job.FileVersion {
	return job.FileVersion{Blob: "#" + content, Mode: 0o100644}
}

func added(path, content string) job.FileChange {
	return job.FileChange{Path: path, After: text(content)}
}

func newGuard(rules Rules) *Guard {
	return New(rules, redact.NewScrubber(redact.NewSecret("TOKEN", ownSecret)), spelledBlobs{})
}

// check returns the reasons, which must have exactly the codes in want.
func check(t *testing.T, rules Rules, want []job.ReasonCode, files ...job.FileChange) []job.Reason {
	t.Helper()
	reasons, err := newGuard(rules).Check(job.Change{Files: files})
	var codes []job.ReasonCode
	for _, reason := range reasons {
		codes = append(codes, reason.Code)
		if !reason.Repairable {
			t.Errorf("%s is not repairable", reason.Code)
		}
	}
	if err != nil || !slices.Equal(codes, want) {
		t.Errorf("%+v: got %v, %v; want %v", files, reasons, err, want)
	}
	return reasons
}

func when(broken bool, code job.ReasonCode) []job.ReasonCode {
	if broken {
		return []job.ReasonCode{code}
	}
	return nil
}

func TestBuiltInList(t *testing.T) {
	for protected, paths := range map[bool]string{
		true: `.gitlab-ci.yml .github/workflows/ci.yml .github Jenkinsfile ci/test.sh .circleci/config.yml .husky/pre-commit lefthook.yml
			.pre-commit-config.yaml .gitmodules web/.gitattributes a/.GIT/hooks/x go.mod svc/api/go.sum Package.JSON a/b/yarn.lock
			requirements-dev.txt requirements/base.txt api/setup.py uv.lock Gemfile Cargo.toml app/build.gradle.kts Shop.csproj
			.golangci.yml .eslintrc.cjs web/vitest.config.ts tests/conftest.py pytest.ini .mocharc.json phpunit.xml.dist
			Makefile mk/test.mk justfile AGENTS.md docs/CLAUDE.md skills/db/run.sh api/skills/db/SKILL.md .claude/settings.json
			.agents/skills/a/b.py .opencode/plugins/a.js opencode.json web/opencode.jsonc .env web/.env.production .envrc docs/CODEOWNERS`,
		false: `main.go cart_test.go README.md src/skills/list.tsx app/skills/models.py src/env.ts src/environment.ts config/app.yml
			src/package.ts internal/ci/client.go src/main/java/org/gradle/Plugin.java src/hooks/useCart.ts agents/runner.py
			tests/test_requirements.py testdata/order.json .gitignore src/github/client.js makefile_parser.go Dockerfile`,
	} {
		for path := range strings.FieldsSeq(paths) {
			check(t, Rules{}, when(protected, job.ProtectedPath), added(path, "x"))
			check(t, Rules{}, when(protected, job.ProtectedPath), job.FileChange{Path: path, Before: text("x")})
		}
	}
}

func TestSettings(t *testing.T) {
	rules := Rules{Protected: []string{"db/Migrations", "*.sql", "tools/Makefile"}, Unprotected: []string{"Makefile", "fixtures/**"}}
	for path, protected := range map[string]bool{
		"db/migrations/1/up.rb": true, "a/b/seed.SQL": true, "tools/Makefile": true, "go.mod": true, "a/fixtures/go.mod": true,
		"app/db/migrations/x.rb": false, "db/migrations.rb": false, "web/Makefile": false, "fixtures/a/package.json": false,
	} {
		check(t, rules, when(protected, job.ProtectedPath), added(path, "x"))
	}
}

func TestSubmodules(t *testing.T) {
	entry := job.FileVersion{Blob: "a commit, which is no blob", Mode: modeSubmodule}
	for _, file := range []job.FileChange{{After: entry}, {Before: entry}, {Before: entry, After: text("x")}} {
		file.Path = "lib"
		check(t, Rules{Unprotected: []string{"**"}}, when(true, job.ProtectedPath), file)
	}
}

func TestLinks(t *testing.T) {
	for target, leaves := range map[string]bool{
		"c": false, "../c": false, "./../../c/d": false, "../..": false, "..c": false,
		"/etc/hosts": true, "../../../x": true, "up/../x": true, "../../.git/config": true, `..\..\..\x`: true, `C:\x`: true,
	} {
		link := job.FileVersion{Blob: "#" + target, Mode: modeLink}
		check(t, Rules{}, when(leaves, job.LinkLeaves), job.FileChange{Path: "a/b/link", After: link})
		check(t, Rules{}, nil, job.FileChange{Path: "a/b/link", Before: link}, added("a/b/file", target))
	}
}

func TestSecrets(t *testing.T) {
	const body = "q7Rk2Zp9Lm4Tn6Vb3Hs5"
	token, header := "glpat-"+body, "-----BEGIN PRIVATE "+"KEY-----\n"
	key := header + strings.Repeat(body, 3) + "\n"
	for _, c := range []struct {
		path, before, after string
		holds               bool
	}{
		{"a.go", "", "t = " + token, true},
		{"a.bin", "", "\x00" + ownSecret + "\x00", true},
		{"a.go", "t = " + token + "\n", "t = " + token + "\nu = " + token + "2\n", true},
		{"a.pem", "", key, true},
		{"a.pem", key, header + "A" + strings.Repeat(body, 3), true},
		{token + ".txt", "", "x", true},
		{ownSecret + ".txt", "", "x", true},
		{"a.go", "t = " + token + "\n", "fixed()\n\tt = " + token + "\r\n", false},
		{"a.go", key, key + "fixed()\n", false},
		{"a.go", "t = " + token, "t = read()", false},
		{"a_test.go", "", `login("dana", "hunter2")`, false},
	} {
		file := added(c.path, c.after)
		if c.before != "" {
			file.Before = text(c.before)
		}
		said := fmt.Sprint(check(t, Rules{}, when(c.holds, job.HoldsSecret), file))
		if strings.Contains(said, body) || strings.Contains(said, ownSecret) {
			t.Errorf("%s quotes the secret", said)
		}
	}
}

func TestSize(t *testing.T) {
	file := added("a.go", "x")
	file.LinesAdded, file.LinesRemoved = 3, 2
	check(t, Rules{MaxFiles: 2, MaxLines: 10}, nil, file, file)
	check(t, Rules{MaxFiles: 1, MaxLines: 10}, when(true, job.TooLarge), file, file)
	said := fmt.Sprint(check(t, Rules{MaxFiles: 2, MaxLines: 9}, when(true, job.TooLarge), file, file))
	if !strings.Contains(said, "10 lines where the limit is 9") {
		t.Error(said)
	}
}

func TestEveryBrokenRuleIsReportedOnce(t *testing.T) {
	files := []job.FileChange{added("a.go", ownSecret), {Path: "link", After: job.FileVersion{Blob: "#/", Mode: modeLink}}}
	for i := range 7 {
		files = append(files, added(fmt.Sprintf("m%d/go.mod", i), "x"))
	}
	reasons := check(t, Rules{MaxFiles: 3}, []job.ReasonCode{job.ProtectedPath, job.LinkLeaves, job.HoldsSecret, job.TooLarge}, files...)
	if first := reasons[0]; !strings.Contains(first.Text, "m4/go.mod (a dependency manifest or lock file) and 2 more") || !strings.Contains(first.Detail, "m6/go.mod") {
		t.Errorf("got %+v", first)
	}
}

func TestUnreadableFileIsNotPassed(t *testing.T) {
	_, err := newGuard(Rules{}).Check(job.Change{Files: []job.FileChange{{Path: "a.go", After: job.FileVersion{Blob: "lost"}}}})
	if !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestDescribeGivesTheSettings(t *testing.T) {
	description := newGuard(Rules{Protected: []string{"db/**"}, Unprotected: []string{"conftest.py"}, MaxFiles: 30, MaxLines: 1500}).Describe()
	for _, want := range []string{"matches db/**", "may change conftest.py", "30 files", "1500 lines"} {
		if !strings.Contains(description, want) {
			t.Errorf("%q lacks %q", description, want)
		}
	}
}

func TestManualHasTheBuiltInList(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, class := range builtIn() {
		globs := strings.Fields(class.globs)
		if cell := "| `" + strings.Join(globs, "` `") + "` |"; !strings.Contains(string(manual), cell) {
			t.Errorf("the manual lacks the cell %s", cell)
		}
		for _, glob := range globs {
			if !doublestar.ValidatePattern(glob) || glob != strings.ToLower(glob) {
				t.Errorf("%s can never match", glob)
			}
		}
	}
}
