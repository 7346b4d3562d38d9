package sentry_test

import (
	"fmt"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/source/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestExtraDataContextsReleaseAndColumnsAreShown(t *testing.T) {
	for _, extra := range []string{"extra", "context"} {
		event := must.Get(sentry.ParseEvent([]byte(`{"release": "shop@4.8", "` + extra + `": {"order": {"lines": 0}},
			"contexts": {"runtime": {"type": "runtime", "name": "node", "version": "v22.1.0"}, "flag": true,
				"trace": {"trace_id": "0123456789abcdef0123456789abcdef", "span_id": "ab"}},
			"exception": [{"type": "E", "stacktrace": {"frames": [{"filename": "a.js", "lineno": 1, "colno": 812}]}}]}`)))
		expect.Equal(t, "the circumstances", event.Circumstances(), `Extra data:
  order = {"lines":0}
Contexts:
  flag = true
  runtime: name = node, version = v22.1.0
Tags:
  release = shop@4.8
`)
		expect.Text(t, event.Trace(), "(a.js:1:812)")
		expect.Equal(t, "the trace", event.TraceID, "0123456789abcdef0123456789abcdef")
	}
}

func TestNothingLongPushesOutSomethingShort(t *testing.T) {
	long := strings.Repeat("x", 2000)
	event := must.Get(sentry.ParseEvent(fmt.Appendf(nil, `{"message": %[2]q, "tags": {"browser": "Safari 17"},
		"request": {"method": "POST", "url": "https://shop.example/pay", "data": %[2]q},
		"breadcrumbs": [%[3]s {"message": "the last query"}],
		"exception": [{"type": "Inner", "value": %[2]q}, {"type": "Middle", "value": "is short", "stacktrace": {"frames": [
			{"filename": "a.py", "lineno": 1, "vars": {"a": %[1]q, "b": %[1]q, "count": 0, "d": %[1]q}}]}},
			{"type": "Outer", "value": %[2]q}]}`,
		long, strings.Repeat(long, 8), strings.Repeat(`{"message": "`+long+`"},`, 20))))
	short := event.Circumstances()
	expect.Text(t, short, "count = 0", "POST https://shop.example/pay", "browser = Safari 17", "the last query")
	expect.Text(t, event.Trace(), "which led to Middle: is short\n  at ? (a.py:1)", "which led to Outer")
	if len(short) > 8000 || len(event.Trace()) > 24000 {
		t.Errorf("the prompt would cut %d and %d bytes", len(short), len(event.Trace()))
	}
	expect.Text(t, event.Whole(), "d = "+long)
}

func TestExceptionGroupsAreATree(t *testing.T) {
	for name, row := range map[string]struct{ exceptions, want string }{
		"members, one with a cause": {`
			{"type": "Second", "mechanism": {"exception_id": 3, "parent_id": 0, "source": "errors[1]"}},
			{"type": "Cause", "mechanism": {"exception_id": 2, "parent_id": 1, "source": "cause"}},
			{"type": "First", "mechanism": {"exception_id": 1, "parent_id": 0, "source": "errors[0]"}},
			{"type": "AggregateError", "mechanism": {"exception_id": 0, "is_exception_group": true}}`,
			"AggregateError\n\n    member 1 of 2: Cause\n\n    which led to First\n\n    member 2 of 2: Second"},
		"a group that has a cause": {`
			{"type": "Cause", "mechanism": {"exception_id": 2, "parent_id": 0, "source": "__cause__"}},
			{"type": "Only", "mechanism": {"exception_id": 1, "parent_id": 0}},
			{"type": "Group", "mechanism": {"exception_id": 0, "is_exception_group": true}}`,
			"Cause\n\nwhich led to Group\n\n    member 1 of 1: Only"},
		"parents that go in a circle": {`
			{"type": "A", "mechanism": {"exception_id": 1, "parent_id": 1}},
			{"type": "B", "mechanism": {"exception_id": 0, "parent_id": 1}}`,
			"A\n\nwhich led to B"},
	} {
		event := must.Get(sentry.ParseEvent([]byte(`{"exception": {"values": [` + row.exceptions + `]}}`)))
		expect.Equal(t, name, event.Trace(), row.want)
	}
}

func TestAnEnvelopeGivesItsEvent(t *testing.T) {
	const header, session = `{"event_id":"0123456789abcdef0123456789abcdef"}`, "{\"type\":\"session\"}\n{\"sid\":\"1\"}"
	plain := header + "\n" + session + "\n{\"type\":\"attachment\",\"length\":5}\na\n\x00{b\n" +
		`{"length":21,"type":"event"}` + "\n" + `{"message":"it broke"}` + "\n"
	for name, envelope := range map[string]string{
		"as sent":          plain,
		"saved on Windows": "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"laid out by jq":   "{}\n{\n  \"type\": \"event\"\n}\n{\n  \"message\": \"it broke\"\n}",
	} {
		expect.Equal(t, name, must.Get(sentry.ParseEvent([]byte(envelope))).Message, "it broke")
	}
	_, err := sentry.ParseEvent([]byte(header + "\n" + session))
	expect.Problem(t, err, job.Misconfigured, "an envelope that holds no event")
}
