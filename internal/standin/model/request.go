package model

import (
	"encoding/json"
	"maps"
	"slices"
)

// Request is what a script sees. All of it follows from the request's body, so
// a script needs no state.
type Request struct {
	Model, Effort, CacheKey string
	// SchemaName is set when a structured answer is asked for.
	SchemaName string
	// Tools holds "shell" and the names of the functions.
	Tools  []string
	Skills []Skill
	Stream bool
	// Compaction means that this request asks for one.
	Compaction bool
	Conversation
	// Items is the input as it was sent, and Body the whole request.
	Items []json.RawMessage
	Body  []byte

	dialect      dialect
	answered     bool
	listing      listing
	tokens       int
	cachedTokens int
}

// Skill is one that the shell tool offers.
type Skill struct {
	Name, Description, Path string
}

type wireRequest struct {
	Model     string
	Input     json.RawMessage
	Stream    bool
	CacheKey  string `json:"prompt_cache_key"`
	Reasoning struct{ Effort *string }
	Tools     []wireTool
	Text      struct {
		Format struct {
			Type, Name string
			Schema     any
		}
	}
}

type wireTool struct {
	Type, Name  string
	Parameters  any
	Environment struct {
		Type   string
		Skills []Skill
	}
}

const toolLimit = 350

func (s *Server) parse(body []byte, compaction bool) (Request, *refusal) {
	if refused := checkFields(body, compaction); refused != nil {
		return Request{}, refused
	}
	var wire wireRequest
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, malformed("%v", err)
	}
	request := Request{
		Model: wire.Model, CacheKey: wire.CacheKey, Stream: wire.Stream, Compaction: compaction, Body: body,
	}
	for _, read := range []func(*Request, wireRequest) *refusal{readModel, readFormat, readTools, s.readInput} {
		if refused := read(&request, wire); refused != nil {
			return Request{}, refused
		}
	}
	return request, nil
}

func checkFields(body []byte, compaction bool) *refusal {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return invalid("Failed to parse the request body as JSON: %v", err)
	}
	if fields["model"] == nil || fields["input"] == nil {
		return malformed("`model` and `input` are required")
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if compaction && name != "model" && name != "input" {
			return malformed("unknown field `%s`", name)
		}
		if name == "background" || name == "metadata" || name == "truncation" {
			return invalid("Argument not supported: %s", name)
		}
	}
	return nil
}

func readModel(request *Request, wire wireRequest) *refusal {
	var found bool
	request.listing, found = findModel(wire.Model)
	if !found {
		return invalid("Model not found: %s", wire.Model)
	}
	if effort := wire.Reasoning.Effort; effort != nil {
		request.Effort = *effort
		if !slices.Contains(request.listing.efforts, *effort) {
			return invalid("Model %s does not support reasoning effort %q.", wire.Model, *effort)
		}
	}
	return nil
}

func readFormat(request *Request, wire wireRequest) *refusal {
	format := wire.Text.Format
	if format.Type != "json_schema" {
		return nil
	}
	if format.Schema == nil {
		return malformed("text.format: missing field `schema`")
	}
	request.SchemaName = format.Name
	return checkSchema(format.Schema)
}

func readTools(request *Request, wire wireRequest) *refusal {
	if len(wire.Tools) > toolLimit {
		return invalid("At most %d tools are allowed.", toolLimit)
	}
	for _, tool := range wire.Tools {
		switch {
		case tool.Type == "function" && tool.Name != "" && tool.Parameters != nil:
			if refused := checkSchema(tool.Parameters); refused != nil {
				return refused
			}
			request.Tools = append(request.Tools, tool.Name)
		case tool.Type == "shell" && tool.Environment.Type == "local":
			for _, skill := range tool.Environment.Skills {
				if skill.Name == "" || skill.Description == "" || skill.Path == "" {
					return malformed("a skill needs `name`, `description` and `path`")
				}
			}
			request.Tools, request.Skills = append(request.Tools, "shell"), tool.Environment.Skills
		case request.listing.othersTools:
			request.Tools = append(request.Tools, tool.Name)
		default:
			return malformed("tools: a function needs `name` and `parameters`, and a shell a local `environment`")
		}
	}
	return nil
}

// checkSchema refuses the keywords that xAI does, wherever a schema can stand.
func checkSchema(value any) *refusal {
	schema, _ := value.(object)
	var inner []any
	for _, keyword := range slices.Sorted(maps.Keys(schema)) {
		list, isList := schema[keyword].([]any)
		switch keyword {
		case "minContains", "maxContains":
			return invalid("Invalid schema: `%s` is not supported.", keyword)
		case "enum", "anyOf", "oneOf", "allOf", "prefixItems":
			if len(list) == 0 && (keyword == "enum" || keyword == "anyOf") {
				return invalid("Invalid schema: `%s` is empty.", keyword)
			}
			inner = append(inner, list...)
		case "items", "additionalProperties", "contains", "not", "if", "then", "else":
			if isList {
				return invalid("Invalid schema: `%s` is an array.", keyword)
			}
			inner = append(inner, schema[keyword])
		case "properties", "$defs", "definitions":
			named, _ := schema[keyword].(object)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				if _, isBool := named[name].(bool); isBool {
					return invalid("Invalid schema: the schema of %q is a boolean.", name)
				}
				inner = append(inner, named[name])
			}
		}
	}
	for _, value := range inner {
		if refused := checkSchema(value); refused != nil {
			return refused
		}
	}
	return nil
}
