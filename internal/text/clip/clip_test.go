package clip_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"autofixd/internal/text/clip"
)

func TestMiddle(t *testing.T) {
	for text, want := range map[string]string{
		"":        "",
		"abcde":   "abcde",
		"aé€":     "a\n[... 2 bytes left out ...]\n€",
		"aéb":     "aéb",
		"€€€":     "\n[... 6 bytes left out ...]\n€",
		"abcdefg": "ab\n[... 2 bytes left out ...]\nefg",
		"a\xffb":  "a\uFFFDb",
	} {
		if got := clip.Middle(text, 5); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{" a\r\n\tb ": "a b", "éééé": "éééé", "ééééé": "ééé…"} {
		if got := clip.Line(text, 4); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestBufferKeepsBothEndsHoweverItIsWritten(t *testing.T) {
	notice := regexp.MustCompile(`\n\[\.\.\. \d+ bytes left out \.\.\.\]\n`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.SampledFrom([]rune("abcé€😀")), 0, 200, -1).Draw(t, "text")
		limit := rapid.IntRange(0, 60).Draw(t, "limit")
		buffer := clip.NewBuffer(limit)
		for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 70).Draw(t, "chunk")) {
			if n, err := buffer.Write(chunk); n != len(chunk) || err != nil {
				t.Fatalf("wrote %d of %d: %v", n, len(chunk), err)
			}
		}
		got := buffer.String()
		ends := notice.Split(got, -1)
		kept := len(strings.Join(ends, ""))
		switch {
		case got != clip.Middle(text, limit), !utf8.ValidString(got), (len(ends) == 2) != (len(text) > limit),
			!strings.HasPrefix(text, ends[0]), !strings.HasSuffix(text, ends[len(ends)-1]),
			kept > limit, kept < min(limit, len(text))-2*(utf8.UTFMax-1):
			t.Fatalf("got %q", got)
		}
	})
}

func TestExcerpt(t *testing.T) {
	text := "one\r\ntwo\r\na" + strings.Repeat("é", 300) + "\nfour"
	if got, want := clip.Excerpt(text, 2, 3), "   2| two\n   3| a"+strings.Repeat("é", 199)+"…\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := clip.Excerpt("one", -3, 9); got != "   1| one\n" {
		t.Errorf("got %q", got)
	}
}
