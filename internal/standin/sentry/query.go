package sentry

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// term is one condition of a search. Without a key it is text to find in the title.
type term struct {
	negated bool
	key     string
	// anyOf has several values for key:[a,b].
	anyOf []string
}

var termPattern = regexp.MustCompile(`^(?:(!?)([\w.-]+):)?("[^"]*"|\[[^\]]*\]|[^\s"\[]+)(?:\s+|$)`)

// parseQuery knows is:, issue.category:, has:, tags and plain text. As in
// Sentry, any other key is taken for a tag.
func parseQuery(parameters url.Values) ([]term, error) {
	rest := strings.TrimSpace(parameters.Get("query"))
	if !parameters.Has("query") {
		rest = "is:unresolved"
	}
	var terms []term
	for rest != "" {
		match := termPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, searchError(fmt.Sprintf("Parse error at %q", rest))
		}
		rest = rest[len(match[0]):]
		parsed, value := term{negated: match[1] == "!", key: match[2]}, match[3]
		switch {
		case parsed.key == "" && (strings.EqualFold(value, "OR") || strings.EqualFold(value, "AND")):
			return nil, searchError(`Boolean statements containing "OR" or "AND" are not supported in this search`)
		case parsed.key == "is" && !slices.Contains([]string{
			"unresolved", "resolved", "ignored", "assigned", "unassigned", "linked", "unlinked",
		}, value):
			return nil, searchError(`Invalid value for "is" search`)
		case strings.HasPrefix(value, "["):
			for item := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
				parsed.anyOf = append(parsed.anyOf, strings.Trim(item, `" `))
			}
		default:
			parsed.anyOf = []string{strings.Trim(value, `"`)}
		}
		terms = append(terms, parsed)
	}
	return terms, nil
}

type searchError string

func (e searchError) Error() string { return "Error parsing search query: " + string(e) }

func (r *record) matches(terms []term) bool {
	for _, t := range terms {
		if slices.ContainsFunc(t.anyOf, func(value string) bool { return r.has(t.key, value) }) == t.negated {
			return false
		}
	}
	return true
}

func (r *record) has(key, value string) bool {
	switch key {
	case "":
		return strings.Contains(strings.ToLower(r.Title), strings.ToLower(value))
	case "is":
		return value == "unassigned" || value == "unlinked" || value == "resolved" && r.resolved ||
			value == "unresolved" && !r.resolved
	case "issue.category":
		return r.Category == value
	case "has":
		return r.tags[value] != ""
	}
	return r.tags[key] == value
}
