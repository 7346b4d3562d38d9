package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"autofixd/internal/source/crash"
)

// mostUserValues keeps the search linear whatever an event claims of its user.
const mostUserValues = 64

// user holds the folded values by which an event's user could be known.
type user []string

var (
	// sharedValue is a user's value that is also an everyday word in paths and messages.
	sharedValue = regexp.MustCompile(`^(?:` + sharedAccounts + `)$`)
	identifying = regexp.MustCompile(`(?:^|_)(?:id|uuid|name|ip|login|sentry_user)$`)
	userLabel   = regexp.MustCompile(`(?i)(?:user|customer|account|\bu)s?[ _-]?(?:id)?\\?["']?[ /:=#]+\\?["']?$`)
)

func newUser(pairs []crash.Pair) user {
	var values user
	add := func(value string) {
		if harmless(value) || sharedValue.MatchString(fold(value)) {
			return
		}
		for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
			form = fold(form)
			if len(values) < mostUserValues && !slices.Contains(values, form) {
				values = append(values, form)
			}
		}
	}
	for _, pair := range pairs {
		value := strings.TrimSpace(pair.Value)
		if _, isGroup := group(value, 0, true); isGroup {
			for _, found := range findInValue(value, person) {
				add(found.of(value))
			}
		} else if identifies(pair.Name) {
			add(value)
		}
	}
	return values
}

// identifies is false for such things as a plan or a role, which many users share.
func identifies(name string) bool {
	return meaningOf(name) != ordinary || identifying.MatchString(snakeCase(name))
}

// find takes a short value, such as the id 7, only where a label says that it is the user's.
func (u user) find(text string) []span {
	if len(u) == 0 {
		return nil
	}
	var spans []span
	folded := fold(text)
	for _, value := range u {
		short := len(value) < 3 || (len(value) == 3 && strings.Trim(value, "0123456789") == "")
		for _, found := range occurrences(folded, value) {
			if startsWord(text, found.start) && endsWord(text, found.end) &&
				(!short || userLabel.MatchString(before(text, found.start))) {
				spans = append(spans, found)
			}
		}
	}
	return spans
}

// fold lowers the case without moving any byte, so that offsets carry over.
func fold(text string) string {
	folded := []byte(text)
	for i, r := range text {
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], lower)
		}
	}
	return string(folded)
}
