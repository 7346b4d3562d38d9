package escape_test

import (
	"bytes"
	"html"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv"
	"autofixd/internal/text/escape"
)

func TestMain(m *testing.M) {
	testenv.SameCases(2000)
	m.Run()
}

var fragments = []string{
	"\n", "\n", "\n\n", "\r", "\r\n", " ", " ", "    ", "\t", "\x00", "\x1b[2J", "\xff", "\u202e", "\u200b", "\u00a0", "\u2003",
	"`", "``", "```", "\n```\n", "\n````", "\n~~~", "```go", "\\", "*", "**", "_", "~~", "|", "\n|-|-|\n", "\n:-\n", "$", "^",
	"# ", "\n===", "\n---", "> ", "- ", "\n- ", "\n  - ", "\n1. ", "\n    2) ", "+ ", "[ ] ", "[^1]", "\n: ",
	"/close", "\n/merge\n", "/label ~a", "@", "@all", "&#64;", "&amp;", "&", "&lt", ";", "#", "#1", "!", "!2", "g/p#3", "GL-4", "[issue:5]",
	"fixes ", "Closes: ", "resolve", "issue ", "ABC-1", " and ", "[skip ci]", "[ci", " skip]", "skip ci", "Draft:", "(draft)", "fixup!",
	"<!--", "-->", "\n<!-- autofixd:k -->\n", "<", ">", "<img src=//h/a>", "<details>", "</code>", "<pre>",
	"[", "]", "(", ")", "![a](http://h/a)", "[a]: http://h", "https://h/g/p/-/issues/6", "http://", "www.h.io", "a@h.io", "a", "Z", "7", "é", ".", ":",
}

func hostileText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom(fragments), rapid.SampledFrom(fragments), rapid.SampledFrom(fragments), rapid.StringN(0, 3, -1))
	return rapid.Map(rapid.SliceOfN(piece, 0, 24), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestAnyTextIsInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkInert(t, hostileText().Draw(t, "text")) })
}

func FuzzAnyTextIsInert(f *testing.F) {
	for chunk := range slices.Chunk(fragments, 6) {
		f.Add(strings.Join(chunk, ""))
	}
	f.Fuzz(func(t *testing.T, text string) { checkInert(t, text) })
}

type failer interface {
	Fatalf(format string, args ...any)
}

func checkInert(t failer, text string) {
	checkPlain(t, text)
	const inline = "code"
	const blocks = "code pre p ul ol li"
	for _, place := range []struct{ name, before, escaped, after, allowed string }{
		{"Prose", "Ours.\n\n", escape.Prose(text), "\n\n## Ours\n\n- `ours`", blocks},
		{"Prose after words", "Ours: ", escape.Prose(text), "\n\n## Ours", blocks},
		{"Block", "<details>\n", escape.Block(text), "\n</details>\n\n## Ours", "code pre"},
		{"Line", "Ours\n", escape.Line(text), " **ours** `ours`\nours", inline},
		{"Line in a list", "- ", escape.Line(text), " *ours*\n- ours", inline},
		{"Line in a table", "|a|b|\n|-|-|\n| ", escape.Line(text), " | *ours* |", inline},
		{"Code in a table", "|a|b|\n|-|-|\n| ", escape.Code(text), " | *ours* |", inline},
		{"Code", "", escape.Code(text), " `ours`", inline},
		{"Link's label", "Ours ", escape.Link(text, "https://ours.invalid/"), " *ours*", "code a"},
		{"Link's target", "Ours ", escape.Link("a", "https://ours.invalid/"+text), " *ours*", "code a"},
	} {
		body := place.before + place.escaped + place.after
		if effects := gitlab.Read(body); !reflect.DeepEqual(effects, gitlab.Effects{}) || len(marker.Keys(body)) > 0 {
			t.Fatalf("%s: %q acts: %+v", place.name, body, effects)
		}
		page, plain := render(body), render(place.before+"x"+place.after)
		if place.name == "Block" {
			plain = render(place.before + "\nx\n" + place.after)
			plain = strings.Replace(plain, "<p>x</p>", "x", 1)
		}
		if !slices.Equal(tagsOtherThan(page, place.allowed), tagsOtherThan(plain, place.allowed)) || strings.Count(page, "<a ") > 1 ||
			strings.Count(page, "<a ") != strings.Count(page, `<a href="https://ours.invalid/`) {
			t.Fatalf("%s: %q changes the page:\n%s", place.name, body, page)
		}
	}
	if len(text) < 4<<10 {
		checkNothingDropped(t, text)
	}
}

// checkNothingDropped compares what a reader sees with what was written.
func checkNothingDropped(t failer, text string) {
	want := escape.Terminal(text)
	seen := func(markdown string) string {
		page := fenceLanguage.ReplaceAllString(render(markdown), "$1")
		return html.UnescapeString(tag.ReplaceAllString(page, ""))
	}
	for _, test := range []struct {
		name, markdown string
		syntax         func(rune) bool
	}{
		{"Block", escape.Block(text), func(rune) bool { return false }},
		{"Code", escape.Code(text), func(rune) bool { return false }},
		{"Line", escape.Line(text), func(r rune) bool { return r == '`' }},
		{"Prose", escape.Prose(text), func(r rune) bool { return strings.ContainsRune("`~-+*.)0123456789", r) }},
	} {
		visible := func(r rune) rune {
			if unicode.IsSpace(r) || r == '\u200b' || test.syntax(r) {
				return -1
			}
			return r
		}
		if got := seen(test.markdown); strings.Map(visible, got) != strings.Map(visible, want) {
			t.Fatalf("%s: %q reads as %q, want %q", test.name, test.markdown, got, want)
		}
	}
}

func checkPlain(t failer, text string) {
	for _, title := range []string{escape.Title(text), escape.Subject(text)} {
		if effects := gitlab.ReadTitle(title); !reflect.DeepEqual(effects, gitlab.Effects{}) || draft.MatchString(title) {
			t.Fatalf("the title %q acts: %+v", title, effects)
		}
		if title == "" || utf8.RuneCountInString(forge.DraftPrefix+title) > 255 || strings.ContainsFunc(title, unicode.IsControl) {
			t.Fatalf("%q is no title", title)
		}
	}
	if shown := escape.Terminal(text); !utf8.ValidString(shown) || control.MatchString(shown) || escape.Terminal(shown) != shown {
		t.Fatalf("%q is unsafe in a terminal", shown)
	}
	if name := escape.FileName(text); !fileName.MatchString(name) || !filepath.IsLocal(name) {
		t.Fatalf("%q is an unsafe file name", name)
	}
}

var (
	tag           = regexp.MustCompile(`</?([^\s>]*)[^>]*>`)
	fenceLanguage = regexp.MustCompile(`<code class="language-(\w+)">`)
	draft         = regexp.MustCompile(`(?i)^\s*(draft:|\[draft\]|\(draft\)|wip:|fixup!)`)
	control       = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	fileName      = regexp.MustCompile(`^\w[\w.-]{0,99}$`)
	converter     = goldmark.New(
		goldmark.WithExtensions(extension.GFM, extension.Footnote, extension.DefinitionList),
		goldmark.WithRendererOptions(markup.WithUnsafe()))
)

func render(markdown string) string {
	var page bytes.Buffer
	_ = converter.Convert([]byte(markdown), &page)
	return page.String()
}

func tagsOtherThan(page, allowed string) []string {
	var names []string
	for _, match := range tag.FindAllStringSubmatch(page, -1) {
		if !slices.Contains(strings.Fields(allowed), match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}
