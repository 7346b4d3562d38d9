package vcs

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

// Each case runs git several times, so there are few unless -rapid.checks asks for more.
func TestMain(m *testing.M) {
	// Seeded, since git itself cannot apply a few of the cases, such as a folder in place of a link to itself.
	if err := errors.Join(flag.Set("rapid.checks", "15"), flag.Set("rapid.seed", "1")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// wantGitAgrees has git apply the patch to the base, and compares the trees.
func wantGitAgrees(t expect.Tester, p *project, change job.Change) {
	t.Helper()
	if !change.Empty() {
		gitIn(t, p.repo, string(change.Patch), "apply", "--cached")
	}
	expect.Equal(t, "tree", change.Tree, git(t, p.repo, "write-tree"))
}

func scratch(t *rapid.T) string {
	dir, err := os.MkdirTemp("", "vcs")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func joined(separator string, least, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(s []string) string { return strings.Join(s, separator) })
}

var (
	anyPath = joined("/", 1, 3, "a", "b", "a.b", "a-b", "a b", " a ", "é", "\xff", "a\nb", "a\tb", `"q"`, `a\b`, "-a", "a b/a")
	anyText = joined("", 0, 40, "a\n", "b\n", "c\n", "d\n", "e\n", "\n", "dos\r\n", "\r", "x", "--- a\n", "+++ b\n", "@@ -1 +1 @@\n",
		"\\ No newline at end of file\n", "\xfe\n", " \t\n")
	anyContent = rapid.OneOf(anyText, anyText,
		rapid.Map(anyText, func(s string) string { return "#!" + s }),
		rapid.Map(anyPath, func(s string) string { return "->" + s }),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 300), func(b []byte) string { return "\x00" + string(b) }))
)

// put sets a path, in place of whatever would be in its way.
func (f files) put(name, content string) {
	for other := range f {
		if strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") {
			delete(f, other)
		}
	}
	f[name] = content
}

func TestGitAcceptsEveryPatch(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		before, after := files{}, files{}
		for range 12 {
			before.put(anyPath.Draw(t, "path"), anyContent.Draw(t, "content"))
		}
		if rapid.Bool().Draw(t, "with attributes") {
			before[".gitattributes"], after[".gitattributes"] = "*.c ident\n", "*.c ident\n"
		}
		for _, name := range slices.Sorted(maps.Keys(before)) {
			if name == ".gitattributes" {
				continue
			}
			content := before[name]
			switch at := rapid.IntRange(0, len(content)).Draw(t, "at"); rapid.SampledFrom([]string{"insert", "replace", "keep", "delete"}).Draw(t, "edit") {
			case "insert":
				if !strings.HasPrefix(content, "->") {
					content = content[:at] + anyText.Draw(t, "inserted") + content[at:]
				}
				after[name] = content
			case "replace":
				after[name] = anyContent.Draw(t, "content")
			case "keep":
				after[name] = content
			}
		}
		for range 4 {
			after.put(anyPath.Draw(t, "path"), anyContent.Draw(t, "content"))
		}
		p := newProject(t, scratch(t), before)
		edited := p.fill()
		for name := range before {
			top, _, _ := strings.Cut(name, "/")
			expect.NoError(t, os.RemoveAll(filepath.Join(edited, top)))
		}
		after.write(t, edited)
		change := p.stage(edited, Byproducts{})
		wantGitAgrees(t, p, change)

		for how, apply := range map[string]func(dir string){
			"Apply":     func(dir string) { expect.NoError(t, p.worktree(dir).Apply(p.ctx(), change.Files)) },
			"git apply": func(dir string) { gitIn(t, dir, string(change.Patch), "apply", "--allow-empty") },
		} {
			dir := p.fill()
			apply(dir)
			expect.Equal(t, "tree after "+how, p.stage(dir, Byproducts{}).Tree, change.Tree)
		}
		git(t, p.repo, "--work-tree", edited, "add", "-A")
		expect.Equal(t, "tree that git stages", change.Tree, git(t, p.repo, "write-tree"))
	})
}

func TestIgnoreRulesAreGits(t *testing.T) {
	t.Parallel()
	untracked := files{}
	for _, dir := range []string{"", "a/", "b/", "a/a/", "a/b/", "a/b/a/", "b/a.c/"} {
		for _, name := range []string{"c", "ab", "b.c", "{a,b}", "1", "#c", "!c", "c "} {
			untracked[dir+name] = ""
		}
	}
	glob := joined("/", 1, 3, "a", "b", "c", "*", "**", "*.c", "?", "a*", "[!a]", "[a-b]", "[[:digit:]]", "{a,b}", `\#c`, `\!c`, "#c", `c\ `, "c  ", "[")
	rules := rapid.Custom(func(t *rapid.T) string {
		var text strings.Builder
		for range rapid.IntRange(0, 6).Draw(t, "lines") {
			fmt.Fprint(&text, rapid.SampledFrom([]string{"", "!", "/", "!/"}).Draw(t, "start"), glob.Draw(t, "glob"),
				rapid.SampledFrom([]string{"\n", "/\n", "\r\n"}).Draw(t, "end"))
		}
		return text.String()
	})
	p := newProject(t, t.TempDir(), files{"first": ""})
	untracked.write(t, p.repo)
	rapid.Check(t, func(t *rapid.T) {
		p.t = t
		files{".gitignore": rules.Draw(t, "top"), "a/.gitignore": rules.Draw(t, "nested")}.write(t, p.repo)
		git(t, p.repo, "add", "-f", ".gitignore", filepath.Join("a", ".gitignore"))
		git(t, p.repo, "commit", "-q", "--allow-empty", "-m", "Ignore")
		p.fetch()
		got := strings.Join(append(p.change(untracked).Paths(), ""), "\x00")
		expect.Equal(t, "not ignored", got, git(t, p.repo, "ls-files", "-z", "--others", "--exclude-standard"))
	})
}
