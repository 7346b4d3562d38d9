package escape

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"autofixd/internal/text/clip"
)

// Limits, in characters.
const (
	titleLimit    = 240 // a forge takes 255, "Draft: " included
	subjectLimit  = 120
	leastSubject  = 20
	fileNameLimit = 100
)

var (
	// A title or commit that starts so turns a merge request into a draft, and
	// git's rebase folds the commit into another.
	draftPrefix = regexp.MustCompile(
		`(?i)^(?:[\[(](?:draft|wip)[\])]|(?:draft|wip)(?::| -|$)|wip |(?:fixup|squash|amend)!)`)
	addressStart = regexp.MustCompile(`://|(?i:www\.)`)
	unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+|^[.-]+|\.\.+|\.$`)
)

// Title returns text as the title of an issue or merge request: one line, never
// empty, with room for "Draft: ". A title is not Markdown; in a body use Line.
func Title(text string) string { return headline(text, titleLimit) }

// Subject returns text as the first line of a commit message.
func Subject(text string) string { return headline(text, subjectLimit) }

// trackerKey is a short id, which Sentry resolves if a word such as "fix:" comes before it.
var trackerKey = regexp.MustCompile(`[A-Z0-9_]-[A-Za-z0-9]|\w-\d`)

// SubjectBetween is Subject for text inside the team's own form, which stays as it is, so that
// a push rule still matches. longest is in characters, and zero for the usual limit.
func SubjectBetween(before, text, after string, longest int) string {
	room := min(cmp.Or(longest, subjectLimit), subjectLimit) - utf8.RuneCountInString(before+after)
	text = headline(text, max(room, leastSubject))
	if closingWord.MatchString(before) && closingPhrase.MatchString("fix: "+text) {
		text = clip.Line(trackerKey.ReplaceAllStringFunc(text, split), max(room, leastSubject))
	}
	return before + text + after
}

func headline(text string, limit int) string {
	text = Terminal(clip.Line(text, limit))
	if text == "" {
		return "Untitled"
	}
	text = addressStart.ReplaceAllStringFunc(unlink(text), split)
	text = draftPrefix.ReplaceAllStringFunc(text, split)
	return clip.Line(defuse(text), limit)
}

// Terminal writes control characters, bytes that are not UTF-8 and characters
// that reorder or hide text as Go escapes. Newlines and tabs stay, and CRLF is
// a newline.
func Terminal(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case deceives(r):
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

func deceives(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	const firstTag, lastTag = 0xe0000, 0xe007f // an invisible copy of ASCII
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || firstTag <= r && r <= lastTag
}

// FileName returns text as one path element that is neither hidden nor an option.
// A name that had to change ends in a digest of text, so two names stay two.
func FileName(text string) string {
	name := unsafeInName.ReplaceAllString(text, "_")
	if name == text && name != "" && len(name) <= fileNameLimit {
		return name
	}
	digest := sha256.Sum256([]byte(text))
	suffix := fmt.Sprintf("_%x", digest[:6])
	return name[:min(len(name), fileNameLimit-len(suffix))] + suffix
}

var plainWord = regexp.MustCompile(`^[\w./:@%+,=-]+$`)

// ShellWord makes text one word for any POSIX shell.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
