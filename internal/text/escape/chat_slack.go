package escape

import (
	"regexp"
	"strings"
)

var (
	slackEntities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Slack links a bare domain, even in code.
	domainDot = regexp.MustCompile(`\.\pL`)
	// mrkdwn has no escapes, so its signs become look-alikes. The first form is
	// matched only to be kept: snake_case is not emphasis.
	slackMarkup = regexp.MustCompile(`[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+|[*_~]`)
	lookAlikes  = strings.NewReplacer("*", "∗", "_", "＿", "~", "∼")
)

// Slack returns the writer of Slack's mrkdwn.
func Slack() Chat {
	code := func(text string) string {
		return slackEntities.Replace(domainDot.ReplaceAllStringFunc(inChatCode.Replace(text), split))
	}
	text := func(text string) string {
		return slackMarkup.ReplaceAllStringFunc(withoutEmoji(code(text)), func(match string) string {
			if len(match) > 1 {
				return match
			}
			return lookAlikes.Replace(match)
		})
	}
	return Chat{
		bold:  "*",
		code:  code,
		text:  text,
		label: func(label string) (string, bool) { return text(label), false },
		link: func(label, target string) string {
			if label == "" {
				return "<" + slackEntities.Replace(target) + ">"
			}
			return "<" + slackEntities.Replace(target) + "|" + label + ">"
		},
	}
}
