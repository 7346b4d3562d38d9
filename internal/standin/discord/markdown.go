package discord

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Reading is a message as a person sees it.
type Reading struct {
	// Text has no markup, and nothing that is invisible. A link is "label (URL)".
	Text  string
	Links []string
	// Effects lists the markup that took effect, other than bold, code and links.
	Effects []string
}

// Text returns the content and the embeds as a person sees them.
func (m Message) Text() string { return m.Read().Text }

// Read applies Discord's Markdown to the content and the embeds.
func (m Message) Read() Reading {
	var reading Reading
	parts := []string{reading.read(m.Content, true)}
	for _, embed := range m.Embeds {
		parts = append(parts, reading.read(embed, true))
	}
	reading.Text = strings.ReplaceAll(strings.Join(parts, "\n"), "\u200b", "")
	return reading
}

// The rules, in the order in which they are tried at each position.
var (
	lineEffect = regexp.MustCompile(`^ *(?:#{1,3} |-# |>|[-*+] |\d+\. )`)
	escaped    = regexp.MustCompile(`^\\([^0-9A-Za-z\s])`)
	code       = regexp.MustCompile("^(?s:```(?:\\w*\n)?(.+?)\n?```|``(.+?)``|`([^`]+)`)")
	maskedLink = regexp.MustCompile(`^\[([^\[\]]+)\]\(<?(https?://[^\s<>()]+)>?\)`)
	bareLink   = regexp.MustCompile(`^(?:<(\w+://[^\s>]+)>|(https?://[^\s<]+))`)
	bold       = regexp.MustCompile(`^\*\*((?s:\\.|[^\\])+?)\*\*`)
	effect     = regexp.MustCompile(
		`^(?s:\*.+?\*|_.+?_|~~.+?~~|\|\|.+?\|\||@everyone|@here|<(?:[@#/]|\w*:)[^>]+>|:[\w+-]+:)`)
)

func (r *Reading) read(source string, lineStart bool) string {
	var text strings.Builder
	for source != "" {
		if lineStart && lineEffect.MatchString(source) {
			r.Effects = append(r.Effects, lineEffect.FindString(source))
		}
		taken, shown := r.next(source)
		text.WriteString(shown)
		source, lineStart = source[len(taken):], taken == "\n"
	}
	return text.String()
}

func (r *Reading) next(source string) (taken, shown string) {
	if match := escaped.FindStringSubmatch(source); match != nil {
		return match[0], match[1]
	}
	if match := code.FindStringSubmatch(source); match != nil {
		return match[0], cmp.Or(match[1:]...)
	}
	if match := maskedLink.FindStringSubmatch(source); match != nil {
		r.Links = append(r.Links, match[2])
		return match[0], r.read(match[1], false) + " (" + match[2] + ")"
	}
	if match := bareLink.FindStringSubmatch(source); match != nil {
		r.Links = append(r.Links, cmp.Or(match[1:]...))
		return match[0], cmp.Or(match[1:]...)
	}
	if match := bold.FindStringSubmatch(source); match != nil {
		return match[0], r.read(match[1], false)
	}
	if match := effect.FindString(source); match != "" {
		r.Effects = append(r.Effects, match)
		return match, match
	}
	_, size := utf8.DecodeRuneInString(source)
	return source[:size], source[:size]
}
