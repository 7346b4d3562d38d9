package relay

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Base is the path under which the relay serves the model's API.
const Base = "/v1"

const messagesPath = "/messages"

// route is a call that the relay passes on. Nothing else of a request's URL is.
type route struct {
	path string
	free bool
	// askForUsage is for an API whose streams have no usage unless asked.
	askForUsage bool
}

func findRoute(request *http.Request) (route, bool) {
	for _, known := range []route{
		{path: "/responses"},
		{path: "/responses/compact"},
		{path: "/chat/completions", askForUsage: true},
		{path: messagesPath},
		{path: messagesPath + "/count_tokens", free: true},
	} {
		if request.Method == http.MethodPost && request.URL.Path == Base+known.path {
			return known, true
		}
	}
	return route{}, false
}

// prepare returns the body to send, or why there is none. Unless model is empty, the body names it.
// Agents ask for a cheaper one on the side, so another name is replaced and not refused.
func (r route) prepare(body []byte, model string) ([]byte, error) {
	if err := checkOffline(body); err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	err := json.Unmarshal(body, &fields)
	// Claude Code turns an alias such as "sonnet" into an id, and Anthropic knows only the id.
	var asked string
	if json.Unmarshal(fields["model"], &asked) == nil && model != "" && strings.HasPrefix(asked, "claude-"+model+"-") {
		model = asked
	}
	if err == nil && model != "" {
		// Some servers take a key in any case.
		maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool {
			return strings.EqualFold(key, "model") || strings.EqualFold(key, "fallbacks")
		})
		fields["model"], err = json.Marshal(model)
	}
	if err != nil {
		return nil, err
	}
	if r.askForUsage && string(fields["stream"]) == "true" {
		fields["stream_options"] = json.RawMessage(`{"include_usage":true}`)
	}
	var prepared bytes.Buffer
	encoder := json.NewEncoder(&prepared)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(fields)
	return bytes.TrimSpace(prepared.Bytes()), err
}

// passedHeaders keeps what the model's servers ask their own clients for.
func passedHeaders(sent http.Header) http.Header {
	starts := []string{
		"User-Agent", "X-Api-Key", "X-Grok-", "X-Xai-", "X-Authenticateresponse", "Anthropic-", "Openai-Beta",
	}
	passed := http.Header{"Content-Type": {"application/json"}, "Accept": sent["Accept"]}
	for name, values := range sent {
		if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) }) {
			passed[name] = values
		}
	}
	return passed
}
