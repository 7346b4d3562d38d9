package escape

import (
	"regexp"
	"strings"
)

var (
	discordMarkup = regexp.MustCompile("[\\\\`*_~|<\\[\\]]")
	// An invitation gets a card of its own even with no scheme before it.
	invitation      = regexp.MustCompile(`(?i)discord(?:app)?\.`)
	inDiscordText   = strings.NewReplacer("@", "@"+gap, "://", ":"+gap+"//")
	inDiscordLabels = strings.NewReplacer("[", "［", "]", "］")
)

// Discord returns the writer of Discord's Markdown.
func Discord() Chat {
	code := func(text string) string { return invitation.ReplaceAllStringFunc(inChatCode.Replace(text), split) }
	return Chat{
		bold: "**",
		code: code,
		text: func(text string) string {
			text = invitation.ReplaceAllStringFunc(inDiscordText.Replace(text), split)
			return discordMarkup.ReplaceAllString(withoutEmoji(text), `\$0`)
		},
		// In a label a backslash is shown, and escapes nothing.
		label: func(text string) (string, bool) {
			text = withoutEmoji(code(inDiscordLabels.Replace(text)))
			return text, discordMarkup.MatchString(text)
		},
		// The angle brackets turn the preview off.
		link: func(label, target string) string {
			if label == "" {
				return "<" + target + ">"
			}
			return "[" + label + "](<" + target + ">)"
		},
	}
}
