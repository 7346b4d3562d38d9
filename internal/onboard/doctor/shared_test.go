package doctor

import (
	"strings"
	"testing"

	"autofixd/internal/sandbox"
)

func TestWarnsWhenProjectsAtOnceShareTmp(t *testing.T) {
	for _, test := range []struct {
		report *sandbox.Confinement
		atOnce int
		warns  bool
	}{
		{&sandbox.Confinement{SharedTmp: true}, 2, true},
		{&sandbox.Confinement{SharedTmp: true}, 1, false},
		{&sandbox.Confinement{}, 2, false},
		{nil, 2, false},
	} {
		var got Line
		examineSharedTmp(Sheet{Add: func(line Line) { got = line }}, test.report, test.atOnce)
		if warns := got.Status == Warning && strings.Contains(got.Remedy, "concurrency: 1"); warns != test.warns {
			t.Errorf("%+v with %d at once: got %+v", test.report, test.atOnce, got)
		}
	}
}
