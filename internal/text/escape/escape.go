// Package escape is the one place where a stranger's text is made inert: on a
// forge, in a commit message, in chat, a terminal, a shell and a file name. Text is
// escaped, never dropped; only what is over a length limit is cut, visibly.
//
// Markdown is not filtered but written anew from plain text, code spans, lists
// and fences, so syntax that this package has never heard of has no way through.
// What a forge reads in spite of Markdown is broken with a zero-width space.
package escape

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

// gap is the zero-width space: a reader sees nothing, a pattern stops matching.
const gap = "\u200b"

const closingWords = `\b(?i:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|reopen(?:s|ed)?|implement(?:s|ed|ing)?)\b`

var (
	closingWord = regexp.MustCompile(closingWords)
	// Gitea also reopens, and acts on a pull request's !1.
	// The last form is a tracker's key. Sentry resolves every short id in the
	// run of words that follows, not only the first.
	closingPhrase = regexp.MustCompile(closingWords +
		`(?::?[#!]\d|:?\s+(?:(?i:issues?)\s+)?(?:[\w./-]*[#!]\d|(?i:gh)-\d|(?i:https?)://|\[(?:issue|work_item):|[\w\s,-]*[A-Z0-9_]-[A-Z0-9]))\S*`)
	skipCI = regexp.MustCompile(`(?i)\[(?:(?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)|skip-checks\s*:`)
	marker = regexp.MustCompile(`(?i)<!--\s*autofixd`)
	// References, and GitLab's {+ inline diffs +} and [TOC], which it looks for
	// after backslashes and entities have been decoded.
	reference = regexp.MustCompile(`[#!&]\d|G[LH]-\d|\b(?i:gh)-\d|\[(?:issue|work_item|epic):|[{\[][+-]|(?i:\[_?toc)`)
)

// defuse breaks what is read from the raw text, where code is no shelter.
func defuse(text string) string {
	text = closingPhrase.ReplaceAllStringFunc(text, func(phrase string) string {
		return closingWord.ReplaceAllStringFunc(phrase, split)
	})
	text = skipCI.ReplaceAllStringFunc(text, split)
	return marker.ReplaceAllStringFunc(text, split)
}

// unlink breaks the mentions and references in text that is not code.
func unlink(text string) string {
	text = strings.ReplaceAll(text, "@"+gap, "@") // so that escaping twice adds nothing
	text = strings.ReplaceAll(text, "@", "@"+gap)
	return reference.ReplaceAllStringFunc(text, split)
}

// split puts a gap after the first character.
func split(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size] + gap + text[size:]
}

// isWebAddress is true of an http or https address that has a host and no user.
func isWebAddress(target string) bool {
	parsed, err := url.Parse(target)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" &&
		parsed.User == nil
}

func percentEncoded(text string) string {
	return strings.ReplaceAll(fmt.Sprintf(" % X", text), " ", "%")
}
