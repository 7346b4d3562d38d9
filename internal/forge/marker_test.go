package forge_test

import (
	"slices"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/job"
)

func TestKeys(t *testing.T) {
	const ready = "ready/0123456789abcdef0123456789abcdef01234567"
	for body, want := range map[string][]job.Key{
		"text\n<!-- autofixd:h.io:9000/my_org/1 -->\n<!-- autofixd:B-2 -->":  {"h.io:9000/my_org/1", "B-2"},
		"<!-- autofixd:a --> \r\n<!-- autofixd:a -->\r\n":                    {"a"},
		"see <!-- autofixd:a -->\n> <!-- autofixd:a -->":                     nil,
		"<!-- autofixd:a --> text\n    <!-- autofixd:a -->":                  nil,
		job.Key(ready).Marker() + "\n" + job.Key("report/1325_a-B").Marker(): {ready, "report/1325_a-B"},
		"<!-- autofixd: -->\n<!-- autofixd:a b -->":                          nil,
	} {
		if got := forge.Keys(body); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}
