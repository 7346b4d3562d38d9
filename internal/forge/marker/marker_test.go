package marker

import (
	"slices"
	"testing"
)

func TestKeys(t *testing.T) {
	const ready = "ready/0123456789abcdef0123456789abcdef01234567"
	for body, want := range map[string][]Key{
		"text\n<!-- autofixd:h.io:9000/my_org/1 -->\n<!-- autofixd:B-2 -->": {"h.io:9000/my_org/1", "B-2"},
		"<!-- autofixd:a --> \r\n<!-- autofixd:a -->\r\n":                   {"a"},
		"see <!-- autofixd:a -->\n> <!-- autofixd:a -->":                    nil,
		"<!-- autofixd:a --> text\n    <!-- autofixd:a -->":                 nil,
		Lines(ready, "report/1325_a-B"):                                     {ready, "report/1325_a-B"},
		"<!-- autofixd: -->\n<!-- autofixd:a b -->":                         nil,
	} {
		if got := Keys(body); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}
