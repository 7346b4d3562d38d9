package slack

import (
	"cmp"
	"regexp"
	"strings"
)

// Message is a message that Slack took.
type Message struct {
	// Source is the text as it was sent, in mrkdwn.
	Source string
	// Unfurls is whether its links may get previews.
	Unfurls bool
}

// Reading is a message as a person sees it.
type Reading struct {
	// Text has no markup, and nothing that is invisible. A link is "label (URL)".
	Text  string
	Links []string
	// Effects lists the markup that took effect, other than bold, code and links.
	Effects []string
}

var (
	mention = regexp.MustCompile(`<[!@][^>]*>`)
	// Slack finds links before it reads any other markup, so code is no shelter.
	link     = regexp.MustCompile(`<([^|>]*)(?:\|([^>]*))?>|\w+://[^\s<]+|[A-Za-z0-9-]+\.[A-Za-z]{2,}`)
	styled   = regexp.MustCompile("(?s:```\n?(.+?)\n?```)|`([^`\n]+)`|\\*([^*\n]+)\\*")
	effect   = regexp.MustCompile(`(?m)^ *&gt;|\b_[^_\n]+_\b|~[^~\n]+~|:[\w+-]+:`)
	entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "\u200b", "")
)

// Text returns the message as a person sees it.
func (m Message) Text() string { return m.Read().Text }

// Read applies Slack's mrkdwn.
func (m Message) Read() Reading {
	var reading Reading
	for _, match := range link.FindAllStringSubmatch(m.Source, -1) {
		reading.Links = append(reading.Links, entities.Replace(cmp.Or(match[1], match[0])))
	}
	prose := styled.ReplaceAllStringFunc(link.ReplaceAllString(m.Source, "."), func(match string) string {
		return "." + styled.FindStringSubmatch(match)[3] + "."
	})
	reading.Effects = append(effect.FindAllString(prose, -1), mention.FindAllString(m.Source, -1)...)
	text := link.ReplaceAllStringFunc(m.Source, func(whole string) string {
		match := link.FindStringSubmatch(whole)
		if match[2] != "" {
			return match[2] + " (" + match[1] + ")"
		}
		return cmp.Or(match[1], whole)
	})
	reading.Text = entities.Replace(styled.ReplaceAllString(text, "$1$2$3"))
	return reading
}
