package approval_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autofixd/internal/job"
	"autofixd/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SameCases(100)
	m.Run()
}

// listed draws lines until the allowlist takes one.
func (p *place) listed(t *rapid.T, lines *rapid.Generator[string]) (string, job.Command) {
	for {
		line := lines.Draw(t, "line")
		if command, err := p.list.Check(line); err == nil {
			return line, command
		}
	}
}

func (p *place) paths() *rapid.Generator[string] {
	part := rapid.SampledFrom(strings.Fields("f sub deep in out abs loop gone up away chain .. . repo repo2 missing"))
	return rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "./", p.dir + "/", p.top + "/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(part, 1, 4).Draw(t, "parts"), "/") + rapid.SampledFrom([]string{"", "", "/", "/."}).Draw(t, "end")
	})
}

func TestAListedPathIsInsideAfterItsLinks(t *testing.T) {
	p := newPlace(t)
	rapid.Check(t, func(t *rapid.T) {
		for _, path := range rapid.SliceOfN(p.paths(), 50, 50).Draw(t, "paths") {
			_, unlisted := p.list.Check("cat " + path)
			if !filepath.IsAbs(path) {
				path = p.dir + "/" + path
			}
			if target, err := filepath.EvalSymlinks(path); err == nil && unlisted == nil && !strings.HasPrefix(target+"/", p.dir+"/") {
				t.Fatalf("%s is %s", path, target)
			}
		}
	})
}

func TestAListedCommandReadsNothingOutsideAndWritesNothing(t *testing.T) {
	p := newPlace(t)
	programs := rapid.SampledFrom([]string{"ls", "ls -R", "cat", "head", "tail", "grep", "grep text", "grep -r text", "grep -R text", "ls -RL", "find", "find .", "git diff", "git grep text", "git status"})
	flags := rapid.SampledFrom(strings.Fields("-r -R -L -H -n -e -etext -f -c -- - -1 --include -follow -name -newer -fprint --output=g --no-index text"))
	lines := rapid.Custom(func(t *rapid.T) string {
		return programs.Draw(t, "program") + " " + strings.Join(rapid.SliceOfN(rapid.OneOf(flags, p.paths()), 0, 3).Draw(t, "words"), " ")
	})
	before := p.snapshot()
	rapid.Check(t, func(t *rapid.T) {
		line, command := p.listed(t, lines)
		if output, _ := p.run(command); strings.Contains(output, elsewhere) {
			t.Fatalf("%s printed\n%s", line, output)
		}
		if p.snapshot() != before {
			t.Fatalf("%s wrote", line)
		}
	})
}

// snapshot leaves out git's index, whose times git diff brings up to date.
func (p *place) snapshot() string {
	var all strings.Builder
	p.must(filepath.WalkDir(p.top, func(name string, entry fs.DirEntry, err error) error {
		if all.WriteString(name); err == nil && entry.Type().IsRegular() && entry.Name() != "index" {
			content, _ := os.ReadFile(name)
			all.Write(content)
		}
		return err
	}))
	return all.String()
}

func TestAListedCommandHasTheWordsThatAShellWouldGiveIt(t *testing.T) {
	p := newPlace(t)
	character := rapid.SampledFrom(strings.Split("fé \t\n\r\\\\'\"$`*?[]{},~#!=:;|&()", ""))
	piece := rapid.Custom(func(t *rapid.T) string {
		quote := rapid.SampledFrom([]string{"", `'`, `"`, `"`}).Draw(t, "quote")
		return quote + strings.Join(rapid.SliceOfN(character, 0, 3).Draw(t, "text"), "") + quote
	})
	lines := rapid.Map(rapid.SliceOfN(piece, 1, 4), func(pieces []string) string { return "grep " + strings.Join(pieces, "") + " f" })
	rapid.Check(t, func(t *rapid.T) {
		line, command := p.listed(t, lines)
		output, err := p.run(job.Command{Args: []string{"sh", "-c", `printf '%s\000' ` + line}})
		if words := strings.Split(strings.TrimSuffix(output, "\x00"), "\x00"); err != nil || !slices.Equal(words, command.Args) {
			t.Fatalf("%q is %q to a shell (%v) and %q here", line, words, err, command.Args)
		}
	})
}
