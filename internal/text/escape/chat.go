package escape

import (
	"regexp"
	"strings"

	"autofixd/internal/text/richtext"
)

// chatURLLimit, in bytes once it is escaped, leaves room for a line around a link.
const chatURLLimit = 600

var (
	webAddress      = regexp.MustCompile(`https?://[A-Za-z0-9/:?#&=+,.%_~-]*[A-Za-z0-9/]`)
	unsafeInChatURL = regexp.MustCompile(`[^A-Za-z0-9/:?#&=+,.%_~!-]`)
	emojiNames      = regexp.MustCompile(`(?::[\w+-]+)+:`)
	chatBlockStart  = regexp.MustCompile(`^\s*(?:[#>+-]|&gt;|\d+\.)`)
	whiteSpace      = regexp.MustCompile(`[\t\n]`)
)

// Chat writes the markup of one chat service.
type Chat struct {
	// text and code make the inside of a span inert.
	text, code func(string) string
	// label is text for the inside of a link. It reports whether the result is inert only as code.
	label func(string) (text string, needsCode bool)
	// link shows the address itself when label is empty.
	link func(label, target string) string
	bold string
}

// Line returns spans as one line in which only their styles and URLs are markup.
func (c Chat) Line(spans []richtext.Span) string {
	var line strings.Builder
	for _, span := range joined(spans) {
		text := whiteSpace.ReplaceAllString(Terminal(span.Text), " ")
		// Markup that begins or ends with a space is not read as markup.
		core := strings.TrimSpace(text)
		before, after, _ := strings.Cut(text, core)
		span.Text = core
		line.WriteString(before + c.span(span) + after)
	}
	if chatBlockStart.MatchString(line.String()) {
		return gap + line.String()
	}
	return line.String()
}

// Block returns text as a fixed-width block.
func (c Chat) Block(text string) string { return "```\n" + c.code(Terminal(text)) + "\n```" }

// joined makes one span of neighbours that look alike, since markup could
// otherwise form across their border.
func joined(spans []richtext.Span) []richtext.Span {
	var out []richtext.Span
	for _, span := range spans {
		if span.Text == span.URL && chatURL(span.URL) != "" {
			span.Text = ""
		}
		span.URL = chatURL(span.URL)
		last := len(out) - 1
		switch {
		case span.Text == "" && span.URL == "":
		case last >= 0 && span.URL == "" && out[last].URL == "" && out[last].Style == span.Style:
			out[last].Text += span.Text
		default:
			out = append(out, span)
		}
	}
	return out
}

func (c Chat) span(span richtext.Span) string {
	switch {
	case span.URL != "":
		return c.link(c.linkLabel(span), span.URL)
	case span.Text == "":
		return ""
	case span.Style == richtext.Quoted:
		return "`" + c.code(span.Text) + "`"
	case span.Style == richtext.Strong:
		return c.bold + c.prose(span.Text) + c.bold
	}
	return c.prose(span.Text)
}

func (c Chat) linkLabel(span richtext.Span) string {
	label, needsCode := c.label(span.Text)
	switch {
	case label == "":
		return ""
	case needsCode || span.Style == richtext.Quoted:
		return "`" + label + "`"
	case span.Style == richtext.Strong:
		return c.bold + label + c.bold
	}
	return label
}

// prose marks out each address, which an escape inside it would otherwise become part of.
func (c Chat) prose(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range webAddress.FindAllStringIndex(text, -1) {
		if target := chatURL(text[at[0]:at[1]]); target != "" {
			out.WriteString(c.text(text[done:at[0]]) + c.link("", target))
			done = at[1]
		}
	}
	return out.String() + c.text(text[done:])
}

// chatURL returns target with nothing in it that could end a link, or "" if it is no web address.
func chatURL(target string) string {
	if !isWebAddress(target) {
		return ""
	}
	scheme, rest, _ := strings.Cut(target, ":")
	target = unsafeInChatURL.ReplaceAllStringFunc(strings.ToLower(scheme)+":"+rest, percentEncoded)
	if len(target) > chatURLLimit {
		return ""
	}
	return target
}

// Neither service can escape a backtick inside code, so it becomes a look-alike.
var inChatCode = strings.NewReplacer("`", "ˋ", "@", "@"+gap, "://", ":"+gap+"//")

func withoutEmoji(text string) string {
	return emojiNames.ReplaceAllStringFunc(text, func(names string) string {
		return strings.ReplaceAll(names, ":", ":"+gap)
	})
}
