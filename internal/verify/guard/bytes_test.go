package guard

import (
	"testing"

	"autofixd/internal/job"
)

func TestBytesThatAFixHadNoCauseToTouch(t *testing.T) {
	const latin, shiftJIS, utf16 = "# caf\xe9\nx = 1\n", "# \x93\xfa\x96\x7b\nx = 1\n", "\xff\xfe\xe9\x00=\x001\x00"
	damaged, format := []job.ReasonCode{job.DamagedFile}, []job.ReasonCode{job.FormatChanged}
	for name, test := range map[string]struct {
		old, now string
		want     []job.ReasonCode
	}{
		"Latin-1, kept":             {latin, "# caf\xe9\nx = 2\n", nil},
		"Latin-1, its line edited":  {latin, "# caf\xe9 au lait\nx = 1\n", nil},
		"Latin-1, its line removed": {latin, "x = 2\n", nil},
		"Latin-1, as cat showed it": {latin, "# caf\ufffd\nx = 2\n", damaged},
		"Latin-1, in an edited one": {latin, "# le caf\ufffd\nx = 1\n", damaged},
		"Latin-1, made UTF-8":       {latin, "# café\nx = 2\n", damaged},
		"Latin-1, edited as UTF-8":  {latin, "# le café\nx = 2\n", damaged},
		"Latin-1, a byte dropped":   {latin, "# caf\nx = 2\n", damaged},
		"Latin-1, a question mark":  {latin, "# caf?\nx = 2\n", damaged},
		"Latin-1, a guessed letter": {latin, "# cafe\nx = 2\n", damaged},
		"Latin-1, an escape":        {latin, "# caf\\xe9\nx = 2\n", damaged},
		"Shift-JIS, kept":           {shiftJIS, "# \x93\xfa\x96\x7b\nx = 2\n", nil},
		"Shift-JIS, as shown":       {shiftJIS, "# \ufffd\ufffd\ufffd{\nx = 2\n", damaged},
		"Shift-JIS, made UTF-8":     {shiftJIS, "# 日本\nx = 2\n", damaged},
		"UTF-16, kept":              {utf16, "\xff\xfe\xe9\x00=\x002\x00", nil},
		"UTF-16, made UTF-8":        {utf16, "é=2", damaged},
		"UTF-16, a byte added":      {utf16, utf16 + "\n", damaged},
		"UTF-16, with U+FFFD":       {utf16, "\xff\xfe\xfd\xff=\x002\x00", damaged},
		"UTF-16 unmarked, as shown": {utf16[2:], "\ufffd\x00=\x002\x00", damaged},
		"a mark, kept":              {"\ufeffx = 1\n", "\ufeffx = 2\n", nil},
		"a mark, lost":              {"\ufeffx = 1\n", "x = 2\n", format},
		"UTF-8, a spelling mended":  {"cafe\n", "café\n", nil},
		"UTF-8, about U+FFFD":       {"x = 1\n", "x = '\ufffd'\n", nil},
		"UTF-8, read as ASCII":      {"# café\nx = 1\n", "# caf\ufffd\ufffd\nx = 2\n", damaged},
		"UTF-8, read as Latin-1":    {"# café\nx = 1\n", "# caf\xe9\nx = 2\n", damaged},
		"binary":                    {"\x00\xe9", "\x00\xe8\ufffd", nil},
		"CRLF, kept":                {"a\r\nb\r\n", "a\r\nc\r\n", nil},
		"CRLF, lost":                {"a\r\nb\r\n", "a\nc\n", format},
		"CRLF, gained":              {"a\nb\n", "a\r\nc\r\n", format},
		"a last line gets an end":   {"a\r\nb", "a\r\nb\r\nc\r\n", nil},
		"lines moved":               {"a\nb\r\n", "b\r\na\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, Rules{}, test.want, job.FileChange{Path: "shop.py", Before: text(test.old), After: text(test.now)})
		})
	}
	moved := added("new.py", "# caf\ufffd\n")
	check(t, Rules{}, nil, moved)
	check(t, Rules{}, damaged, moved, job.FileChange{Path: "old.py", Before: text(latin)})
}
