package redact_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/text/redact"
)

func pairs(texts ...string) []crash.Pair {
	var list []crash.Pair
	for i := 0; i < len(texts); i += 2 {
		list = append(list, crash.Pair{Name: texts[i], Value: texts[i+1]})
	}
	return list
}

// sample builds an error whose texts have each passed through text.
func sample(text func(string) string) job.TrackedError {
	named := func(texts ...string) []crash.Pair {
		for i := range texts {
			texts[i] = text(texts[i])
		}
		return pairs(texts...)
	}
	frames := func() []crash.Frame {
		return []crash.Frame{{
			Filename: "/home/droe/shop/login.py", Function: "login", Line: 7,
			Source: []crash.SourceLine{{Number: 7, Text: `send("ops@mailbox.org", password="hunter2")`}},
			Vars: named("password", "'«hunter»'", "token", "None", "qty", "42", "email", "«dana.roe@mailbox»",
				"user", `{"name":"«Kim Poe»","role":"admin"}`, "session", "<db.Session object at 0x7f00>",
				"customer", "Customer(tier='Gold', phone='«555 0234»')", "credentials", `{"login":"«kim»"}`),
		}}
	}
	return job.TrackedError{
		ShortID: "SHOP-1", Title: text("no cart for «droe»"), Culprit: text("/users/«42»/cart/42"),
		Latest: &crash.Occurrence{
			Title: text("«DRoe» failed"), Release: "2.3.4.5", Message: text("«Dana Roe» («dana@example.com») on premium, not android42"),
			Exceptions: []crash.Exception{{Type: "IndexError", Value: text("index 42 for user «42» from «203.0.113.7»"), Frames: frames()}},
			Thread:     &crash.Thread{Name: text("worker-«droe»"), Frames: frames()},
			Breadcrumbs: []crash.Breadcrumb{{
				Category: "http", Message: text("mailed «kim@mailbox.org»"), Data: named("url", "/find?q=«Dana+Roe»", "«kim@mailbox.org»", "sent"),
			}},
			Request: &crash.Request{
				Method: "POST", URL: text("https://shop.io/u/«droe»"), Query: text("page=2&token=«abc»"), Body: text(`{"cvv":"«737»","sku":"MUG-1"}`),
				Headers: named("Authorization", "Bearer «abc»", "Cookie", "sid=«abc»; cart=«def»", "X-CSRF-Token", "«abc»", "User-Agent", "Chrome/120.0.6099.109"),
			},
			Tags: named("user", "id:«42»", "browser", "Opera 9.2.3.4", "environment", "production"),
			User: pairs("id", "42", "username", "droe", "name", "Dana Roe", "email", "dana@example.com", "plan", "premium"),
		},
	}
}

// texts lists every string in a value.
func texts(value reflect.Value) []string {
	var all []string
	switch value.Kind() {
	case reflect.String:
		return []string{value.String()}
	case reflect.Pointer:
		return texts(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			all = append(all, texts(value.Index(i))...)
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			all = append(all, texts(field)...)
		}
	}
	return all
}

func TestErrorMasksEveryPart(t *testing.T) {
	want := sample(func(text string) string { return text })
	want.Latest.User = nil
	redacted := redact.Error(sample(unmarked))
	written, got := texts(reflect.ValueOf(want)), texts(reflect.ValueOf(redacted))
	if len(got) != len(written) {
		t.Fatalf("got %d texts, want %d", len(got), len(written))
	}
	for i := range written {
		checkMasked(t, written[i], got[i])
	}
	if again := redact.Error(redacted); !reflect.DeepEqual(again, redacted) {
		t.Errorf("a second pass changed it:\n%+v\n%+v", redacted.Latest, again.Latest)
	}
}

func TestErrorSharesNothingWithItsInput(t *testing.T) {
	original := sample(unmarked)
	latest := redact.Error(original).Latest
	latest.Exceptions[0].Frames[0].Source[0].Text = "changed"
	latest.Thread.Frames[0].Line = 99
	latest.Request.Headers[3].Value = "changed"
	if !reflect.DeepEqual(original, sample(unmarked)) {
		t.Error("the input changed")
	}
}

func TestErrorWithNoEvent(t *testing.T) {
	got := redact.Error(job.TrackedError{Title: "bounced: dana@mailbox.org"})
	checkMasked(t, "bounced: «dana@mailbox.org»", got.Title)
	if got.Latest != nil {
		t.Error("an event appeared")
	}
}

func TestErrorOnRecordedEvents(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Payloads(t, "sentry"), "*-events", "*.json"))
	if len(files) == 0 {
		t.Fatal("no events")
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			event, err := sentry.ParseEvent(data)
			if err != nil {
				t.Fatal(err)
			}
			for _, pair := range event.User {
				event.Message += " " + pair.Value // few recordings repeat them by themselves
			}
			redacted := redact.Error(job.TrackedError{Title: event.Title, Latest: event})
			if !reflect.DeepEqual(redact.Error(redacted), redacted) {
				t.Error("a second pass changed it")
			}
			if got, want := code(redacted.Latest), code(event); !reflect.DeepEqual(got, want) || redacted.Latest.Release != event.Release {
				t.Error("a frame or the release changed")
			}
			shown, _ := json.Marshal(redacted.Latest)
			for _, pair := range event.User {
				if len(pair.Value) > 3 && strings.Contains(string(shown), pair.Value) {
					t.Errorf("the user's %s is still there", pair.Name)
				}
			}
			logChanges(t, event, redacted.Latest)
		})
	}
}

// code is every frame without its variables.
func code(event *crash.Occurrence) []crash.Frame {
	var frames []crash.Frame
	for _, stack := range event.Stacks() {
		for _, frame := range stack {
			frame.Vars = nil
			frames = append(frames, frame)
		}
	}
	return frames
}

// logChanges lets a person judge the rules with go test -v.
func logChanges(t *testing.T, before, after *crash.Occurrence) {
	masked := texts(reflect.ValueOf(after))
	for i, text := range texts(reflect.ValueOf(before))[:len(masked)] {
		if masked[i] != text {
			t.Logf("%.60s:\n- %.400s\n+ %.400s", masked[i-1], text, masked[i])
		}
	}
}

func TestAPagesAddressInAFrameLosesItsQuery(t *testing.T) {
	const file, query = "https://shop.example/app@2.js", "?v=3&token=k7Qw9zLp2m&to=customer@mail.de"
	got := redact.Error(job.TrackedError{Latest: &crash.Occurrence{Thread: &crash.Thread{Frames: []crash.Frame{{Filename: file + query, AbsPath: file + query}}}}})
	if frame, want := got.Latest.Thread.Frames[0], file+redact.Text(query); frame.Filename != want || frame.AbsPath != want || want == file+query {
		t.Errorf("got %+v", frame)
	}
}

func TestErrorMasksAQuerysParameters(t *testing.T) {
	for name, marked := range map[string]string{
		"db.params":            `["«5kq9w1zzvd18»",null,"«Kim Poe»"]`,
		"db.query.parameter.0": "«5kq9w1zzvd18»",
		"bindings":             `{"key":"«5kq9w1zzvd18»"}`,
		"db.paramstyle":        "format",
		"params":               `{"page":"2"}`,
	} {
		crumb := crash.Breadcrumb{Category: "query", Data: pairs(name, unmarked(marked))}
		redacted := redact.Error(job.TrackedError{Latest: &crash.Occurrence{Breadcrumbs: []crash.Breadcrumb{crumb}}})
		checkMasked(t, marked, redacted.Latest.Breadcrumbs[0].Data[0].Value)
	}
}
