package sentry

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames"
	"autofixd/internal/source/frames/framestest"
)

const (
	apiEvent = `{"eventID":"e1","title":"CartError: no price","platform":"python","dateCreated":"2026-08-02T00:00:00Z",
	"message":"words for the search index","release":{"version":"shop@1.4.0"},
	"tags":[{"key":"environment","value":"production"},{"key":null,"value":"x"},{"key":"plan","value":"gold"}],
	"user":{"id":"7","email":"a@example.com","name":null,"geo":{"city":"Bremen"},"data":{"phone":"555 0100","staff":false}},
	"entries":[{"type":"spans","data":[1]},
	{"type":"request","data":{"method":"POST","url":"https://example.com/cart","query":[["q","a b"]],"headers":[["Accept","*/*"]],"data":{"n": 1}}},
	{"type":"message","data":{"formatted":"Checkout failed","params":{"a":1}}},
	{"type":"breadcrumbs","data":{"values":[null,{"timestamp":"2026-08-02T00:00:00Z","type":"http","category":null,"level":"info","message":"GET","data":{"status":200}}]}},
	{"type":"exception","data":{"values":[{"type":"KeyError","value":"'sku'","stacktrace":{"frames":[
		{"filename":"cart.py","absPath":"/app/cart.py","module":"cart","function":"add","lineNo":18,"colNo":4,"inApp":true,
		"context":[[17,"def add(i):"],[18,"  i['sku']"],[19,""]],"vars":{"i":{}}}]},"rawStacktrace":{"frames":[{"filename":"min.js"}]}},
		{"type":"CartError","value":"no price\nat all","stacktrace":null}]}}]}`
	rawEvent = `{"event_id":"e1","platform":"python","timestamp":1785628800,"release":"shop@1.4.0","environment":"production","tags":{"plan":"gold"},
	"user":{"id":7,"email":"a@example.com","ip_address":"{{auto}}","data":{"phone":"555 0100"}},
	"request":{"method":"POST","url":"https://example.com/cart","query_string":"q=a+b","headers":{"Accept":"*/*"},"data":"{\"n\":1}"},
	"logentry":{"message":"%s failed","formatted":"Checkout failed"},
	"breadcrumbs":[{"timestamp":"2026-08-02T00:00:00","type":"http","level":"info","message":"GET","data":{"status":200}}],
	"exception":[{"type":"KeyError","value":"'sku'","stacktrace":{"frames":[
		{"filename":"cart.py","abs_path":"/app/cart.py","module":"cart","function":"add","lineno":"18","colno":4,"in_app":true,
		"pre_context":["def add(i):"],"context_line":"  i['sku']\n","post_context":[""],"vars":{"i":{}}}]}},
		{"type":"CartError","value":"no price\nat all"}]}`
)

func TestBothShapesGiveOneOccurrence(t *testing.T) {
	pair := func(name, value string) crash.Pair { return crash.Pair{Name: name, Value: value} }
	want := &crash.Occurrence{
		ID: "e1", Title: "CartError: no price", Platform: "python", Release: "shop@1.4.0", Time: midnight, Message: "Checkout failed",
		Exceptions: []crash.Exception{
			{Type: "KeyError", Value: "'sku'", Frames: []crash.Frame{{
				Filename: "cart.py", AbsPath: "/app/cart.py", Module: "cart", Function: "add", Line: 18, Column: 4, InApp: true,
				Source: framestest.Numbered(17, "def add(i):", "  i['sku']", ""), Vars: []crash.Pair{pair("i", "{}")},
			}}},
			{Type: "CartError", Value: "no price\nat all"},
		},
		Breadcrumbs: []crash.Breadcrumb{{Time: midnight, Category: "http", Level: "info", Message: "GET", Data: []crash.Pair{pair("status", "200")}}},
		Request:     &crash.Request{Method: "POST", URL: "https://example.com/cart", Query: "q=a+b", Headers: []crash.Pair{pair("Accept", "*/*")}, Body: `{"n":1}`},
		Tags:        []crash.Pair{pair("environment", "production"), pair("plan", "gold")},
		User:        []crash.Pair{pair("phone", "555 0100"), pair("email", "a@example.com"), pair("id", "7")},
	}
	for shape, data := range map[string]string{"API": apiEvent, "raw": rawEvent, "saved with a mark": "\uFEFF" + rawEvent} {
		if got := mustParse(t, data); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", shape, got, want)
		}
	}
}

func TestALineIsReadHoweverItIsSpelled(t *testing.T) {
	for spelled, want := range map[string]int{`18.0`: 18, `"18.0"`: 18, `1.8e1`: 18, `-1`: 0, `1e30`: 0, `"NaN"`: 0, `null`: 0} {
		event := mustParse(t, `{"exception":[{"stacktrace":{"frames":[{"function":"add","lineno":`+spelled+`}]}}]}`)
		if got := event.Exceptions[0].Frames[0].Line; got != want {
			t.Errorf("%s is read as line %d, want %d", spelled, got, want)
		}
	}
}

func TestThreadStandsIn(t *testing.T) {
	const stack = `"stacktrace":{"frames":[{"function":"run"}]}`
	threads := func(crashed, current bool) string {
		return fmt.Sprintf(`"threads":{"values":[{"id":1,"name":"idle",%[1]s},{"id":2,"name":"current","current":%[3]t,%[1]s},
			{"id":3,"name":"empty","crashed":true},{"id":4,"name":"crashed","crashed":%[2]t,%[1]s},{"id":"5","name":"named",%[1]s}]}`, stack, crashed, current)
	}
	for _, c := range []struct{ fields, want string }{
		{threads(true, true) + `,"exception":[{"thread_id":5}]`, "named"},
		{threads(true, true), "crashed"},
		{threads(false, true), "current"},
		{threads(false, false), "none"},
		{threads(true, true) + `,"exception":[{` + stack + `}]`, "none"},
		{`"threads":[{"id":9,` + stack + `}]`, "9"},
		{stack, ""},
		{`"entries":[{"type":"stacktrace","data":{"frames":[{}]}}]`, ""},
	} {
		got := "none"
		if thread := mustParse(t, "{"+c.fields+"}").Thread; thread != nil {
			got = thread.Name
		}
		if got != c.want {
			t.Errorf("got the thread %q, want %q, of %s", got, c.want, c.fields)
		}
	}
}

func TestNotAnEvent(t *testing.T) {
	for data, says := range map[string]string{
		"": "not JSON", "<html>": "not JSON", rawEvent[:100]: "not JSON",
		"null": "no event id", "[" + rawEvent + "]": "no event id", `{"id":"1","shortId":"SHOP-1","title":"an issue"}`: "no event id",
	} {
		_, err := ParseEvent([]byte(data))
		wantProblem(t, err, job.Misconfigured, says)
	}
}

func repeated(count int, format string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestOversizedEventIsCutDown(t *testing.T) {
	long := "start" + strings.Repeat("é", 20_000) + "end"
	frames := repeated(600, `{"function":"f%d","lineno":1,"context_line":"`+strings.Repeat("x", 400)+`","vars":{"a":"`+strings.Repeat("y", 3000)+`"}}`)
	got := mustParse(t, `{"exception":[{"value":"`+long+`","stacktrace":{"frames":[`+frames+`]}},`+repeated(99, `{"type":"E%d"}`)+`],
		"breadcrumbs":[`+repeated(500, `{"message":"%d"}`)+`],"tags":{`+repeated(500, `"t%d":"v"`)+`},"request":{"data":"`+long+`"}}`)
	checkBounds(t, got)
	stack := got.Exceptions[0].Frames
	outermost, failing := stack[0], stack[len(stack)-1]
	if outermost.Function != "f0" || failing.Function != "f599" || stack[maxFrames/2].Function != "[... 350 frames left out ...]" {
		t.Errorf("the stack runs %q, %q, %q", outermost.Function, stack[maxFrames/2].Function, failing.Function)
	}
	if len(failing.Vars) != 1 || !strings.HasSuffix(failing.Source[0].Text, crash.Snip) || outermost.Vars != nil {
		t.Error("the room for detail did not go to the failing end")
	}
	if got.Exceptions[maxExceptions].Type != "E98" || got.Breadcrumbs[maxBreadcrumbs-1].Message != "499" {
		t.Error("the outermost exception or the newest breadcrumb is lost")
	}
	for _, text := range []string{got.Exceptions[0].Value, got.Request.Body} {
		if !strings.HasPrefix(text, "start") || !strings.HasSuffix(text, "end") || len(text) > maxProse+100 {
			t.Errorf("a text of %d bytes is not cut to its two ends", len(text))
		}
	}
}

func checkBounds(t interface{ Errorf(string, ...any) }, got *crash.Occurrence) {
	if len(got.Exceptions) > maxExceptions+1 || len(got.Breadcrumbs) > maxBreadcrumbs || len(got.Tags) > maxTags {
		t.Errorf("kept %d exceptions, %d breadcrumbs and %d tags", len(got.Exceptions), len(got.Breadcrumbs), len(got.Tags))
	}
	if got.Title == "" || strings.Contains(got.Title, "\n") || len([]rune(got.Title)) > maxTitle {
		t.Errorf("the title is %q", got.Title)
	}
	for _, stack := range got.Stacks() {
		for _, frame := range stack {
			if len(stack) > maxFrames+1 || frame.Line < 0 || len(frame.Source) > 2*crash.SourceRadius+1 {
				t.Errorf("one of %d frames is %+v", len(stack), frame)
			}
		}
	}
	if _, err := json.Marshal(got); err != nil {
		t.Errorf("it cannot be saved: %v", err)
	}
}

// An SDK may put any value anywhere, and the rest of its event must survive.
func TestOneOddValueCostsNothingElse(t *testing.T) {
	odd := rapid.SampledFrom([]any{nil, true, -1, 1e300, "", " \n", "text", time.Time{}, []any{nil, 1, []any{}}, map[string]any{"values": 3}})
	rapid.Check(t, func(t *rapid.T) {
		var whole map[string]any
		if err := json.Unmarshal([]byte(rapid.SampledFrom([]string{apiEvent, rawEvent}).Draw(t, "event")), &whole); err != nil {
			t.Fatal(err)
		}
		spoil(t, whole, odd.Draw(t, "value"))
		// Keys are written in order, so the transaction is read after nearly every other.
		whole["event_id"], whole["transaction"] = "e1", "kept"
		data, _ := json.Marshal(whole)
		got, err := ParseEvent(data)
		if err != nil || !slices.Contains(got.Tags, crash.Pair{Name: "transaction", Value: "kept"}) {
			t.Fatalf("got %+v, %v from %s", got, err, data)
		}
		checkBounds(t, got)
	})
}

// spoil replaces one value somewhere in node, and reports whether it had any.
func spoil(t *rapid.T, node, odd any) bool {
	deeper := rapid.IntRange(0, 7).Draw(t, "deeper") < 7
	if fields, ok := node.(map[string]any); ok && len(fields) > 0 {
		if key := rapid.SampledFrom(slices.Sorted(maps.Keys(fields))).Draw(t, "key"); !deeper || !spoil(t, fields[key], odd) {
			fields[key] = odd
		}
		return true
	}
	if items, ok := node.([]any); ok && len(items) > 0 {
		if i := rapid.IntRange(0, len(items)-1).Draw(t, "index"); !deeper || !spoil(t, items[i], odd) {
			items[i] = odd
		}
		return true
	}
	return false
}

func FuzzParseEvent(f *testing.F) {
	for _, seed := range []string{apiEvent, rawEvent, `{"message":"x","title":" "}`, `{"message":"x","timestamp":1e18}`} {
		f.Add([]byte(seed))
	}
	mapper := frames.NewMapper(framestest.Files{"cart.py": "def add(i):\n  i['sku']\n"}, frames.Mapping{})
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := ParseEvent(data); err == nil {
			checkBounds(t, got)
			for _, site := range mapper.Sites(got) {
				if site.Path != "cart.py" || site.Line < 0 || site.Line > 2 {
					t.Errorf("mapped to %+v", site)
				}
			}
		}
	})
}

func TestATimeIsReadInEachSpelling(t *testing.T) {
	for _, spelling := range []string{
		"2026-08-02T00:00:00.5Z", "2026-08-02 00:00:00.5", "2026-08-02T02:00:00.5+02:00", "2026-08-02 02:00:00.5+0200",
	} {
		event, err := ParseEvent([]byte(`{"message":"x","timestamp":"` + spelling + `"}`))
		if err != nil || event.Time.UnixMilli() != 1785628800500 {
			t.Errorf("%s was read as %+v (%v)", spelling, event, err)
		}
	}
}
