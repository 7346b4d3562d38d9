package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/snowflake/v2"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/redact"
	"autofixd/internal/text/richtext"
)

// Limits, as size counts.
const (
	discordContentLimit = 2000
	discordEmbedLimit   = 4096
	buttonIDLimit       = 100
	buttonLabelLimit    = 80
	buttonsInRow        = 5
	buttonRowLimit      = 5
	// Slack splits or cuts a longer message.
	slackLimit          = 4000
	slackFirstLineLimit = 1500
)

func noMentions() *discord.AllowedMentions {
	return &discord.AllowedMentions{
		Parse: []discord.AllowedMentionType{}, Roles: []snowflake.ID{}, Users: []snowflake.ID{},
	}
}

func forDiscord(message richtext.Message) discord.MessageCreate {
	markup := escape.Discord()
	first, rest := splitFirst(markup, message, discordContentLimit)
	post := discord.MessageCreate{Content: first, AllowedMentions: noMentions()}
	if body := fitBody(markup, rest, discordEmbedLimit); strings.TrimSpace(body) != "" {
		post.Embeds = []discord.Embed{{Description: body}}
	}
	return post
}

type slackPost struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

func forSlack(message richtext.Message) slackPost {
	markup := escape.Slack()
	first, rest := splitFirst(markup, message, slackFirstLineLimit)
	return slackPost{Text: strings.TrimSpace(first + "\n" + fitBody(markup, rest, slackLimit-size(first)-1))}
}

// splitFirst never returns a blank first line, which a service would refuse.
func splitFirst(markup escape.Chat, message richtext.Message, limit int) (first string, rest richtext.Message) {
	for len(message.Lines) > 0 && first == "" {
		first, message.Lines = fitLine(markup, message.Lines[0].Spans, limit), message.Lines[1:]
		if strings.TrimSpace(first) == "" {
			first = ""
		}
	}
	return cmp.Or(first, ellipsis), message
}

// buttonRows leaves out a button for which Discord would refuse the whole message.
func buttonRows(buttons []richtext.Button) []discord.LayoutComponent {
	var components []discord.InteractiveComponent
	seen := map[string]bool{}
	for _, button := range buttons {
		id := string(button.Action) + ":" + button.Report
		if seen[id] || size(id) > buttonIDLimit || len(components) == buttonsInRow*buttonRowLimit {
			continue
		}
		seen[id] = true
		// A character counts as two at most.
		label := cmp.Or(clip.Line(button.Label, buttonLabelLimit/2), string(button.Action))
		components = append(components, discord.ButtonComponent{
			Style: buttonStyle(button.Action), Label: label, CustomID: id,
		})
	}
	var rows []discord.LayoutComponent
	for row := range slices.Chunk(components, buttonsInRow) {
		rows = append(rows, discord.NewActionRow(row...))
	}
	return rows
}

func buttonStyle(action job.Action) discord.ButtonStyle {
	switch action {
	case job.ItWorks:
		return discord.ButtonStyleSuccess
	case job.StillBroken:
		return discord.ButtonStyleDanger
	}
	return discord.ButtonStylePrimary
}

// scrubbed returns a copy of message without secrets. It comes before escaping
// and cutting, after which a secret would no longer be found.
func scrubbed(scrubber *redact.Scrubber, message richtext.Message) richtext.Message {
	clean := richtext.Message{Log: scrubber.Hide(message.Log)}
	for _, line := range message.Lines {
		line.Spans = slices.Clone(line.Spans)
		for i, span := range line.Spans {
			line.Spans[i].Text = scrubber.Hide(span.Text)
			if scrubber.Holds(span.URL) {
				line.Spans[i].URL = ""
			}
		}
		clean.Lines = append(clean.Lines, line)
	}
	for _, button := range message.Buttons {
		button.Label = scrubber.Hide(button.Label)
		clean.Buttons = append(clean.Buttons, button)
	}
	return clean
}
