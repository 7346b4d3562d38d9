package habit_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/habit"
	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

type files map[string]string

func (f files) Files() []string                      { return slices.Sorted(maps.Keys(f)) }
func (f files) ReadFile(path string) ([]byte, error) { return []byte(f[path]), nil }

// history reads commits written as "subject | path path".
func history(lines ...string) (commits []job.PastCommit) {
	for _, line := range lines {
		subject, paths, _ := strings.Cut(line, " | ")
		commits = append(commits, job.PastCommit{Subject: subject, Paths: strings.Fields(paths)})
	}
	return commits
}

func TestASubjectFollowsTheTeam(t *testing.T) {
	conventional := history("feat: add coupons", "chore(deps): bump vite", "fix: round down", "Update README")
	for name, row := range map[string]struct {
		recent []job.PastCommit
		files  files
		style  job.CommitStyle
		want   string
	}{
		"no habit":     {recent: history("Add coupons", "fix: one", "Round down", "Bump"), want: "Handle an empty cart"},
		"too few":      {recent: history("feat: start", "fix: one"), want: "Handle an empty cart"},
		"lower case":   {recent: history("add coupons", "round down", "bump vite"), want: "handle an empty cart"},
		"conventional": {recent: conventional, want: "fix: handle an empty cart"},
		"with capitals": {
			recent: history("feat: Add coupons", "fix: Round down", "ci: Cache"), want: "fix: Handle an empty cart",
		},
		"with scopes": {
			recent: history("feat(ui): a | web/a.ts", "fix(basket): b | src/cart/b.ts", "feat(ui): c | web/c.ts"),
			want:   "fix(basket): handle an empty cart",
		},
		"areas": {
			recent: history("web: add a | web/a.ts", "src/cart: round | src/cart/total.ts", "docs: say so"),
			want:   "src/cart: handle an empty cart",
		},
		"tags":     {recent: history("[Feature] Add a", "[Bugfix] Round", "[Docs] Say"), want: "[Bugfix] Handle an empty cart"},
		"pictures": {recent: history("✨ Add a", "🐛 Round", "📝 Say"), want: "🐛 Handle an empty cart"},
		"tickets":  {recent: history("WEB-1: Add a", "WEB-2: Round", "WEB-3: Say"), want: "Handle an empty cart"},
		"commitlint alone": {
			files: files{"commitlint.config.mjs": "export default { extends: ['@commitlint/config-conventional'] }"},
			want:  "fix: handle an empty cart",
		},
		"commitlint's rules": {
			files: files{".commitlintrc.yml": "\uFEFFrules:\r\n  type-enum:\r\n    - 2\r\n    - always\r\n    - [feature, bugfix]\r\n" +
				"  scope-empty: [2, never]\r\n  scope-enum: [2, always, [api, cart]] # all\r\n  header-max-length: [2, always, 34]\r\n" +
				"  subject-case: [0, always, sentence-case]"},
			want: "bugfix(cart): handle an empty cart",
		},
		"commitlint in package.json": {
			files: files{"package.json": `{"commitlint": {"rules": {"type-empty": [2, "never"], "scope-empty": [2, "never"]}}}`},
			want:  "fix(cart): handle an empty cart",
		},
		"commitlint computes its scopes": {
			files: files{"commitlint.config.js": `{rules: {'type-empty': [2, 'never'], 'scope-empty': [2, 'never'], 'scope-enum': [2, 'always', scopes]}}`},
			want:  "fix(cart): handle an empty cart",
		},
		"commitlint wants tickets": {files: files{".commitlintrc": `{"extends": "commitlint-config-jira"}`}, want: "Handle an empty cart"},
		"told plain":               {recent: conventional, style: job.StylePlain, want: "Handle an empty cart"},
		"told conventional":        {style: job.StyleConventional, want: "fix: handle an empty cart"},
		"told a pattern":           {recent: conventional, style: "[{id}] {subject} #bot", want: "[SHOP-1] Handle an empty cart #bot"},
	} {
		form := habit.Read(row.recent, row.files).Form(row.style, "SHOP-1", []string{"src/cart/total.ts"})
		expect.Equal(t, name, form.Write("Handle an empty cart"), row.want)
	}
}

func TestASubjectKeepsItsPrefixAndClosesNothing(t *testing.T) {
	form := habit.Read(nil, files{".commitlintrc": `{"extends": "@commitlint/config-angular"}`}).Form("", "SHOP-1", nil)
	expect.Equal(t, "another error", form.Write("SHOP-9 and #12"), "fix: SHOP\u200b-9 and #\u200b12")
	expect.Equal(t, "a name", form.Write("TypeError in totals."), "fix: TypeError in totals")
	expect.Equal(t, "a prefix of its own", form.Write("fix(cart): SHOP-9 is read-only"), "fix: SHOP\u200b-9 is read-only")
	short := habit.Read(nil, files{".commitlintrc": `{"type-empty": [2, "never"], "subject-max-length": [2, "always", 30]}`})
	expect.Equal(t, "the words' length", len([]rune(short.Form("", "", nil).Write(strings.Repeat("x", 40)))), 35)
	expect.Equal(t, "the length", len([]rune(form.Write(strings.Repeat("long ", 40)))), 72)
}

func TestAChangelogIsAHabitOnlyIfFixesAddToIt(t *testing.T) {
	changesets := files{".changeset/config.json": "{}"}
	for name, row := range map[string]struct {
		recent []job.PastCommit
		files  files
		want   string
	}{
		"by fixes":          {history("Fix a | CHANGELOG.md a", "Fix b | b CHANGELOG.md", "Fix c | c"), nil, "CHANGELOG.md"},
		"only at a release": {history("Release 2 | CHANGELOG.md", "Fix a | a", "Release 1 | CHANGELOG.md", "Fix b | b"), nil, ""},
		"in pieces":         {history("fix: a | changelog.d/1.bugfix", "fix: b | changelog.d/2.bugfix"), nil, "changelog.d/"},
		"new changesets":    {nil, changesets, ".changeset/"},
		"unused changesets": {history("fix: a | a", "fix: b | b", "fix: c | c"), changesets, ""},
	} {
		expect.Equal(t, name, habit.Read(row.recent, row.files).Changelog, row.want)
	}
}
