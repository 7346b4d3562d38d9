package escape_test

import (
	"strings"
	"testing"

	"autofixd/internal/text/escape"
)

// check writes the zero-width space as a middle dot.
func check(t *testing.T, escaper func(string) string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := strings.ReplaceAll(escaper(text), "\u200b", "·"); got != want {
			t.Errorf("%.80q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestTitle(t *testing.T) {
	check(t, escape.Title, map[string]string{
		"Fix nil map in `Cart.add_item` <T>": "Fix nil map in `Cart.add_item` <T>",
		" two\r\nlines\x00":                  `two lines\x00`,
		"Draft: ask @all, see #1 and !2":     "D·raft: ask @·all, see #·1 and !·2",
		"reopens !1, fixes:#2, closes gh-3":  "reopens !·1, fixes:#·2, closes g·h-3",
		"skip-checks: true [no ci]":          "s·kip-checks: true [·no ci]",
		"[WIP] this [Skip CI]":               "[·WIP] this [·Skip CI]",
		"fixup! fixes ABC-12":                "f·ixup! f·ixes ABC-12",
		"Fix the crash of SHOP-3F":           "F·ix the crash of SHOP-3F",
		"Drafts are lost":                    "Drafts are lost",
		"see https://h/g/p/-/issues/1":       "see https:·//h/g/p/-/issues/1",
		" \n":                                "Untitled",
		strings.Repeat("é", 300):             strings.Repeat("é", 239) + "…",
	})
	check(t, escape.Subject, map[string]string{strings.Repeat("a", 300): strings.Repeat("a", 119) + "…"})
}

func TestProse(t *testing.T) {
	check(t, escape.Prose, map[string]string{
		"One.\r\n\r\n\r\nTwo, with order_id > 3 & more.\n": "One.\n\nTwo, with order_id > 3 & more.",
		"`a < b && @c` but <b> &amp; @c":                   "`a < b && @c` but &lt;b> &amp;amp; @·c",
		"`a || b`":                                         "`a || b`",
		"## Ready\n**Proven**\n---":                        "\\## Ready\n\\*\\*Proven\\*\\*\n\\---",
		"/close\n  /merge":                                 "\\/close\n\\/merge",
		"- a\n    - b\n        1. c\n- d\n\n2) e":          "* a\n  * b\n    1. c\n* d\n\n2) e",
		"- - # a":                              "* \\- # a",
		"See https://h/a_b?c=1.":               "See `https://h/a_b?c=1`.",
		"![x](//h/x) [bank](//h)":              `!\[x\](//h/x) \[bank\](//h)`,
		"So:\n\n```go\n// a <b>\n```\n\nDone.": "So:\n\n```go\n// a <b>\n```\n\nDone.",
		"1. Run\n   ~~~\n   a\n     b\n   ~~~": "1. Run\n\n```\na\n  b\n```\n",
		"```\nnever closed":                    "\n```\nnever closed\n```\n",
		"```mermaid\ngraph\n```":               "\n```\nmermaid\ngraph\n```\n",
		"an `open span and $`x`$":              "an `open span and $`x\\`\\$",
		"":                                     "",
	})
}

func TestLineAndCode(t *testing.T) {
	check(t, escape.Line, map[string]string{
		"a | `b|c`\n  1. d": "a \\| `b`\\|`c` 1. d",
		"1. first":          `1\. first`,
		"1.5 s":             "1.5 s",
		"look!":             `look\!`,
	})
	check(t, escape.Code, map[string]string{
		"a  <b> @c": "`a  <b> @c`",
		"`a`":       "`` `a` ``",
		"a\nb\n":    "`a b`",
		"fixes #1":  "`f·ixes #1`",
		"":          "",
	})
}

func TestBlock(t *testing.T) {
	check(t, escape.Block, map[string]string{
		"/app/main.go:12\n// @c #1 <b>\n": "\n```\n/app/main.go:12\n// @c #1 <b>\n```\n",
		"```\n/close\n::include{file=a}":  "\n````\n```\n /close\n ::include{file=a}\n````\n",
		"<!-- autofixd:k -->":             "\n```\n<·!-- autofixd:k -->\n```\n",
	})
	long := escape.Block("start" + strings.Repeat("`", 5<<20) + "end")
	fence, _, _ := strings.Cut(long[1:], "\n")
	if len(long) > 64<<10 || len(fence) > 80 || !strings.Contains(long, "start") || !strings.Contains(long, "left out") || !strings.Contains(long, "end\n") {
		t.Errorf("a block of %d bytes with a fence of %d", len(long), len(fence))
	}
}

func TestLink(t *testing.T) {
	for _, test := range []struct{ label, target, want string }{
		{"SHOP-1", "https://h/issues/1/?a=1&b=2#c", "[SHOP-1](https://h/issues/1/?a=1&b=2#c)"},
		{"a](b)", "http://h/a b)(é|&lt;", `[a\](b)](http://h/a%20b%29%28%C3%A9%7C&lt%3B)`},
		{"", "https://h", "[`https://h`](https://h)"},
		{"https://bank", "https://h", "`https://bank` ([`https://h`](https://h))"},
		{"skip ci", "https://h", "[\u200bskip ci](https://h)"},
		{"a", "javascript:alert(1)", "a (`javascript:alert(1)`)"},
		{"a", "https://bank@h", "a (`https://bank@h`)"},
		{"issue 1", "/data/issues/1.md", "issue 1 (`/data/issues/1.md`)"},
		{"a", "", "a"},
	} {
		if got := escape.Link(test.label, test.target); got != test.want {
			t.Errorf("Link(%q, %q) = %q, want %q", test.label, test.target, got, test.want)
		}
	}
}

func TestTerminal(t *testing.T) {
	check(t, escape.Terminal, map[string]string{
		"a\tb\r\nç 日本 \ufffd":          "a\tb\nç 日本 \ufffd",
		"\x1b]0;title\a\rover\x7f":     `\x1b]0;title\a\rover\x7f`,
		"\u009b\x9b\u202e\u2066\u2028": `\u009b\x9b\u202e\u2066\u2028`,
		"hidden\U000e0041":             `hidden\U000e0041`,
	})
}

func TestFileName(t *testing.T) {
	check(t, escape.FileName, map[string]string{"SHOP-1": "SHOP-1", "fix_2.patch": "fix_2.patch"})
	if got := escape.FileName("../a b"); !strings.HasPrefix(got, "__a_b_") || got == escape.FileName("../a/b") {
		t.Errorf("got %q", got)
	}
}
