package sentry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// apiEvent gives an event in the API's shape. An SDK's event is converted as
// Sentry does it, and dated as if it had been sent at received.
func apiEvent(data json.RawMessage, received time.Time) object {
	var raw object
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&raw); err != nil || raw == nil {
		panic(fmt.Sprintf("the Sentry stand-in was given an event that is not a JSON object (%v)", err))
	}
	if raw["entries"] != nil {
		return raw
	}
	event := raw.pick("platform", "user", "contexts", "sdk")
	event["id"], event["eventID"], event["dateCreated"] = raw["event_id"], raw["event_id"], received
	event["context"], event["packages"], event["release"] = raw["extra"], raw["modules"], nil
	if version := raw.text("release"); version != "" {
		event["release"] = object{"version": version, "ref": nil, "lastCommit": nil}
	}
	event["title"], event["message"] = title(raw), message(raw)
	event["culprit"] = cmp.Or(raw.text("culprit"), raw.text("transaction"))
	event["tags"], event["entries"] = tags(raw), entries(raw, received.Sub(instant(raw["timestamp"], received)))
	return event
}

func message(raw object) string {
	for _, key := range []string{"logentry", "message"} {
		text := cmp.Or(asObject(raw[key]).text("formatted"), asObject(raw[key]).text("message"), raw.text(key))
		if text != "" {
			return text
		}
	}
	return ""
}

func title(raw object) string {
	whole := message(raw)
	if chain := raw.objects("exception"); len(chain) > 0 {
		outermost := chain[len(chain)-1]
		whole = strings.Trim(outermost.text("type")+": "+outermost.text("value"), ": ")
	}
	first, _, _ := strings.Cut(whole, "\n")
	return cmp.Or(raw.text("title"), first, "<unlabeled event>")
}

func tags(raw object) []any {
	pairs := raw.pairs("tags")
	for _, key := range []string{"environment", "level", "release", "server_name", "transaction"} {
		if raw.text(key) != "" && !slices.ContainsFunc(pairs, func(pair [2]any) bool { return pair[0] == key }) {
			pairs = append(pairs, [2]any{key, raw[key]})
		}
	}
	tags := []any{}
	for _, pair := range pairs {
		tags = append(tags, object{"key": pair[0], "value": pair[1]})
	}
	return tags
}

// entries moves the breadcrumbs' times by shift, along with the event's.
func entries(raw object, shift time.Duration) []object {
	entries := []object{}
	add := func(kind string, data object) { entries = append(entries, object{"type": kind, "data": data}) }
	addValues := func(kind string, convert func(object) object) {
		if values := each(raw.objects(kind), convert); len(values) > 0 {
			add(kind, object{"values": values})
		}
	}
	if text := message(raw); text != "" {
		add("message", object{"formatted": text})
	}
	addValues("exception", func(link object) object {
		converted := link.pick("type", "value", "module", "mechanism")
		converted["threadId"], converted["stacktrace"] = link["thread_id"], stacktrace(link)
		return converted
	})
	addValues("threads", func(thread object) object {
		converted := thread.pick("id", "name", "crashed", "current")
		converted["stacktrace"] = stacktrace(thread)
		return converted
	})
	if bare := stacktrace(raw); bare != nil {
		add("stacktrace", bare)
	}
	addValues("breadcrumbs", func(crumb object) object {
		converted := crumb.pick("timestamp", "type", "category", "level", "message", "data")
		if sent := instant(crumb["timestamp"], time.Time{}); !sent.IsZero() {
			converted["timestamp"] = sent.Add(shift).UTC()
		}
		return converted
	})
	if sent := asObject(raw["request"]); sent != nil {
		add("request", request(sent))
	}
	return entries
}

func each(items []object, convert func(object) object) []object {
	var converted []object
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// instant reads Unix seconds or an ISO 8601 time.
func instant(value any, otherwise time.Time) time.Time {
	text := fmt.Sprint(value)
	if sinceEpoch, err := time.ParseDuration(text + "s"); err == nil {
		return time.Unix(0, 0).Add(sinceEpoch)
	}
	if parsed, err := time.Parse(time.RFC3339, text); err == nil {
		return parsed
	}
	return otherwise
}

func stacktrace(owner object) object {
	frames := each(asObject(owner["stacktrace"]).objects("frames"), frame)
	if frames == nil {
		return nil
	}
	return object{"frames": frames, "framesOmitted": nil}
}

func frame(raw object) object {
	converted := raw.pick("module", "function", "vars")
	// Sentry fills each of the two paths from the other.
	converted["filename"], converted["absPath"] = cmp.Or(raw["filename"], raw["abs_path"]), cmp.Or(raw["abs_path"],
		raw["filename"])
	converted["lineNo"], converted["colNo"], converted["inApp"] = raw["lineno"], raw["colno"], raw["in_app"] == true
	context := [][2]any{}
	number, _ := raw["lineno"].(json.Number)
	if line, err := number.Int64(); err == nil && raw["context_line"] != nil {
		before := raw.list("pre_context")
		for i, text := range slices.Concat(before, []any{raw["context_line"]}, raw.list("post_context")) {
			context = append(context, [2]any{int(line) - len(before) + i, text})
		}
	}
	converted["context"] = context
	return converted
}

func request(raw object) object {
	converted := raw.pick("method", "url", "data", "env")
	query := raw.pairs("query_string")
	for parameter := range strings.FieldsFuncSeq(raw.text("query_string"), func(r rune) bool { return r == '&' }) {
		parsed, _ := url.ParseQuery(parameter)
		for name := range parsed {
			query = append(query, [2]any{name, parsed.Get(name)})
		}
	}
	converted["query"], converted["headers"], converted["cookies"] = query, raw.pairs("headers"), raw.pairs("cookies")
	return converted
}
