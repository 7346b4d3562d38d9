package sentry

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// eventHeader starts an envelope's item that is an event.
var eventHeader = regexp.MustCompile(`\n\{[^{}]*"type"\s*:\s*"event"[^{}]*\}`)

// unwrap returns the first event of an SDK's envelope, and anything else as it is. It does
// not go by the items' lengths, which are wrong once an editor has saved the file.
func unwrap(data []byte) []byte {
	header := eventHeader.FindIndex(data)
	var payload json.RawMessage
	if json.Valid(data) || header == nil || json.NewDecoder(bytes.NewReader(data[header[1]:])).Decode(&payload) != nil {
		return data
	}
	return payload
}

// isEnvelope reports whether data starts with two JSON objects, the second an item's header.
func isEnvelope(data []byte) bool {
	var item struct{ Type string }
	decoder := json.NewDecoder(bytes.NewReader(data))
	return decoder.Decode(&struct{}{}) == nil && decoder.Decode(&item) == nil && item.Type != ""
}
