package relay

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// Base is the path under which the relay serves the model's API.
const Base = "/v1"

type billing int

const (
	byTokens billing = iota
	byReport
	free
)

// route is a call that the relay passes on. Nothing else of a request's URL is.
type route struct {
	path    string
	billing billing
	// askForUsage is for an API whose streams have no usage unless asked.
	askForUsage bool
}

func (r *Relay) findRoute(request *http.Request) (route, bool) {
	for _, known := range []route{
		{path: "/responses"},
		{path: "/responses/compact"},
		{path: "/chat/completions", askForUsage: true},
		{path: "/messages", billing: byReport},
		{path: "/messages/count_tokens", billing: free},
	} {
		if request.Method == http.MethodPost && request.URL.Path == Base+known.path {
			return known, known.billing == byTokens || r.Uncountable
		}
	}
	return route{}, false
}

// prepare returns the body to send, or why there is none.
func (r route) prepare(body []byte) ([]byte, error) {
	if err := checkOffline(body); err != nil || !r.askForUsage {
		return body, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil || string(fields["stream"]) != "true" {
		return body, err
	}
	fields["stream_options"] = json.RawMessage(`{"include_usage":true}`)
	return json.Marshal(fields)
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
