package crash_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/source/crash"
)

func TestTraceLeadsWithTheCause(t *testing.T) {
	caller := crash.Frame{Function: "handle", Filename: "web.py", Line: 3}
	failing := crash.Frame{Function: "total", Filename: "cart.py", Line: 7, InApp: true, Source: []crash.SourceLine{{Number: 6, Text: "a"}, {Number: 7, Text: "  b"}}}
	occurrence := crash.Occurrence{
		Message:    "checkout failed",
		Exceptions: []crash.Exception{{Type: "KeyError", Value: "sku", Frames: []crash.Frame{caller, failing}}, {Type: "CartError"}},
		Thread:     &crash.Thread{Name: "main", Frames: []crash.Frame{{}}},
	}
	same(t, occurrence.Trace(), `checkout failed
KeyError: sku
  at total (cart.py:7)
  at handle (web.py:3)

which led to CartError
in thread main
  at ? (unknown file)`)
	same(t, (&crash.Occurrence{Title: "only a title"}).Trace(), "only a title")
	same(t, occurrence.TopFrames(5), []crash.Frame{failing})
	same(t, []string{failing.Code(), caller.Code()}, []string{"b", ""})
}

func TestDeepStackKeepsTheApplicationsFrames(t *testing.T) {
	frames := append([]crash.Frame{{Function: "mine", InApp: true}}, slices.Repeat([]crash.Frame{{Function: "framework"}}, 100)...)
	trace := (&crash.Occurrence{Exceptions: []crash.Exception{{Frames: frames}}}).Trace()
	if !strings.HasSuffix(trace, "at mine (unknown file)\n  (75 more frames)") {
		t.Error(trace)
	}
	same(t, len((&crash.Occurrence{Thread: &crash.Thread{Frames: frames[1:]}}).TopFrames(3)), 3)
}

func TestStacks(t *testing.T) {
	cause, thread := []crash.Frame{{Filename: "a.py", AbsPath: "/app/a.py"}}, []crash.Frame{{Filename: "b.py"}}
	occurrence := crash.Occurrence{Exceptions: []crash.Exception{{Frames: cause}, {Type: "NoFrames"}}, Thread: &crash.Thread{Frames: thread}}
	same(t, occurrence.Stacks(), [][]crash.Frame{cause, thread})
	same(t, []string{cause[0].Path(), thread[0].Path()}, []string{"/app/a.py", "b.py"})
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
