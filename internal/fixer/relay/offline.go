package relay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/text/clip"
)

// A model's server can search and fetch for its caller, which would be a way out
// of the sandbox for the agent, and for any command that it runs.
const (
	// ownTools are the kinds of tool that the agent runs itself. Anthropic's carry a date.
	ownTools = "function custom namespace local_shell apply_patch bash text_editor"
	// webFields switch on a search or a remote tool, or name stored settings that could.
	webFields = "search_parameters web_search_options plugins mcp_servers container prompt preset models background"
	// linkFields hold a picture or a file, or else the address to fetch it from.
	linkFields = ".image_url .image_url.url .file_url .file_data .video_url .video_url.url .audio_url .audio_url.url " +
		".source.url"
	// freeFields hold a schema or a call's arguments, where any name can occur.
	freeFields = ".parameters .input_schema .schema .content.input"

	depthLimit = 200
)

// checkOffline goes through the tokens of a request, and not through a decoded
// value, because servers differ in which of two equal keys they take.
func checkOffline(body []byte) error {
	if !json.Valid(body) || !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	return walk(decoder, "", 0)
}

// walk checks one value. Its path has a dot before each key, and nothing for a place in a list.
func walk(decoder *json.Decoder, path string, depth int) error {
	if depth > depthLimit {
		return errors.New("it is nested too deeply")
	}
	if endsInAny(path, freeFields) {
		return decoder.Decode(new(json.RawMessage))
	}
	token, err := decoder.Token()
	if err != nil {
		return err
	}
	opening, nested := token.(json.Delim)
	if !nested || opening == '{' {
		if err := checkValue(path, token); err != nil || !nested {
			return err
		}
	}
	for decoder.More() {
		inner := path
		if opening == '{' {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			inner += "." + clip.Line(strings.ToLower(strings.ToUpper(fmt.Sprint(key))), 64)
		}
		if err := walk(decoder, inner, depth+1); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

func checkValue(path string, value json.Token) error {
	text, isText := value.(string)
	switch field := strings.TrimPrefix(path, "."); {
	case value == nil || value == false:
	case slices.Contains(strings.Fields(webFields), field):
		return fmt.Errorf("%s could make the model's server reach the web", field)
	case !isText:
	case strings.HasSuffix(path, ".tools.type") &&
		!slices.Contains(strings.Fields(ownTools), strings.TrimRight(text, "_0123456789")):
		return fmt.Errorf("the tool %q runs on the model's server, which can reach the web", clip.Line(text, 80))
	case field == "model" &&
		(strings.Contains(text, ":online") || strings.Contains(text, "-search") || strings.Contains(text, "@preset")):
		return fmt.Errorf("the model %q can search the web", clip.Line(text, 80))
	case endsInAny(path, linkFields) && !strings.HasPrefix(text, "data:") && strings.Contains(text, ":"):
		return errors.New("it has a link that the model's server would fetch")
	}
	return nil
}

func endsInAny(path, endings string) bool {
	return slices.ContainsFunc(strings.Fields(endings), func(ending string) bool {
		return strings.HasSuffix(path, ending)
	})
}
