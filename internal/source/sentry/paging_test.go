package sentry

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var linkHeaders = map[string]string{
	`<u>; rel="previous"; results="false"; cursor="0:0:1", <u>; rel="next"; results="true"; cursor="0:100:0"`: "0:100:0",
	`<u>; rel="previous"; results="true"; cursor="0:0:1", <u>; rel="next"; results="false"; cursor="0:200:0"`: "",
	`<u?query=level:[a,b];c>;REL=next;results=true;cursor=7`:                                                  "7",
	`{'<u>; rel="next"; results="true"; cursor="cD0y"'}`:                                                      "cD0y",
	`<u>; rel="next"`:                        "",
	`rel="next"; results="true"; cursor="1"`: "",
	"":                                       "",
}

func TestNextCursor(t *testing.T) {
	for header, want := range linkHeaders {
		if got := nextCursor([]string{header}); got != want {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

func TestNextCursorInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cursor := rapid.StringMatching(`[a-z0-9:,;<>= ]{1,20}`).Draw(t, "cursor")
		more := rapid.Bool().Draw(t, "more")
		link := func(attributes ...string) string {
			return "<" + rapid.StringMatching(`[a-z:/?,;=" ]*`).Draw(t, "url") + ">; " +
				strings.Join(rapid.Permutation(attributes).Draw(t, "attributes"), rapid.SampledFrom([]string{";", " ; "}).Draw(t, "gap"))
		}
		links := rapid.Permutation([]string{
			link(`rel="previous"`, `results="true"`, `cursor="back"`),
			link(`rel="next"`, fmt.Sprintf(`results="%t"`, more), `cursor="`+cursor+`"`),
		}).Draw(t, "links")
		if !more {
			cursor = ""
		}
		if apart, joined := nextCursor(links), nextCursor([]string{strings.Join(links, ", ")}); apart != cursor || joined != cursor {
			t.Fatalf("got %q and %q, want %q", apart, joined, cursor)
		}
	})
}

func FuzzNextCursor(f *testing.F) {
	for header := range linkHeaders {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		cursor := nextCursor([]string{header})
		if !strings.Contains(header, cursor) || cursor != "" && !strings.Contains(header, "true") {
			t.Errorf("%q gave the cursor %q", header, cursor)
		}
	})
}
