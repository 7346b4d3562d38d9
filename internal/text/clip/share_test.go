package clip_test

import (
	"slices"
	"strings"
	"testing"

	"autofixd/internal/text/clip"
)

func TestSharesGiveWhatAShortPartSparesToTheLongOnes(t *testing.T) {
	for _, row := range []struct{ sizes, want []int }{
		{[]int{10, 20}, []int{10, 20}},
		{[]int{500, 10, 900}, []int{45, 10, 45}},
		{[]int{500, 500}, []int{50, 50}},
		{[]int{}, []int{}},
	} {
		if got := clip.Shares(row.sizes, 100); !slices.Equal(got, row.want) {
			t.Errorf("%v: got %v, want %v", row.sizes, got, row.want)
		}
	}
}

func TestLinesAreShortenedBeforeAnyIsLeftOut(t *testing.T) {
	long := strings.Repeat("é", 500)
	got := clip.Lines([]string{long, "short", long}, 208)
	if want := strings.Repeat("é", 48) + "…"; !slices.Equal(got, []string{want, "short", want}) {
		t.Errorf("got %q", got)
	}
	if got := clip.Lines([]string{"short", long, long}, 100); len(got) != 3 || got[2] != "[... 1 more ...]" {
		t.Errorf("got %q", got)
	}
}
