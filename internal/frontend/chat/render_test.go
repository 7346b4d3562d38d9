package chat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autofixd/internal/job"
	"autofixd/internal/standin/discord"
	"autofixd/internal/standin/slack"
	"autofixd/internal/state/outbox"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/richtext"
)

var fragments = []string{
	" ", " ", "\n", "\r\n", "\t", "\x00", "\xff", "\u202e", "\u00a0", "😀", "é", "a", "Z", "7", ".", ":", "\\", "(", ")",
	"*", "**", "_", "__", "a_b", "~", "~~", "|", "||", "`", "``", "```", "# ", "-# ", "- ", "1. ", "> ", ">>> ", "[", "]", "<", ">", "&", "&lt;",
	"@", "everyone", "@everyone", "@here", "<@1>", "<@&2>", "<#3>", "<t:1:R>", "</autofix:6>", "<!channel>", ":smile:",
	"[a](https://evil.example)", "<https://evil.example|a>", "https://evil.example/a_b", "https:", "//", "www.evil.example", "discord.gg/a",
}

func hostileText() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 8), func(parts []string) string { return strings.Join(parts, "") })
}

const ourLink = "https://forge.example/a_(b)?c=1&d=@here|>"

func hostileSpan(styles ...richtext.Style) *rapid.Generator[richtext.Span] {
	return rapid.Custom(func(t *rapid.T) richtext.Span {
		return richtext.Span{
			Text:  hostileText().Draw(t, "text"),
			Style: rapid.SampledFrom(styles).Draw(t, "style"),
			URL:   rapid.SampledFrom([]string{"", "", "", ourLink, "javascript:alert(1)"}).Draw(t, "url"),
		}
	})
}

// post sends message to both services, which refuse what is over their limits.
func (w *world) post(t rapid.TB, message richtext.Message) (discord.Message, slack.Message) {
	w.skip(lease * 10)
	for _, to := range []outbox.Destination{outbox.ToBot, outbox.ToSlackWebhook} {
		if err := w.senders[to].Send(w.ctx, outbox.Entry{Message: message}); err != nil {
			t.Fatal(err)
		}
	}
	inDiscord, inSlack := w.discord.Messages(teamChannel), w.slack.Messages(w.slackHook)
	return inDiscord[len(inDiscord)-1], inSlack[len(inSlack)-1]
}

func TestAnyMessageFitsAndHasNoMarkupOfItsOwn(t *testing.T) {
	w := newWorld(t)
	times := rapid.SampledFrom([]int{1, 1, 1, 1, 1, 1, 1, 1, 1, 30, 300})
	rapid.Check(t, func(t *rapid.T) {
		message := richtext.Message{Log: strings.Repeat(hostileText().Draw(t, "log"), times.Draw(t, "log times"))}
		for range rapid.IntRange(0, 4).Draw(t, "lines") {
			line := richtext.Line{Spans: rapid.SliceOfN(hostileSpan("", richtext.Strong, richtext.Quoted), 1, 4).Draw(t, "spans"), Detail: rapid.Bool().Draw(t, "detail")}
			n, copies := times.Draw(t, "times"), 1
			switch rapid.IntRange(0, 2).Draw(t, "what grows") {
			case 0:
				line.Spans[0].Text = strings.Repeat(line.Spans[0].Text, n)
			case 1:
				line.Spans = slices.Repeat(line.Spans, min(n, 60))
			default:
				copies = n
			}
			message.Lines = append(message.Lines, slices.Repeat([]richtext.Line{line}, copies)...)
		}
		inDiscord, inSlack := w.post(t, message)
		if effects := inDiscord.Read().Effects; len(effects) > 0 {
			t.Fatalf("Discord reads %q in %q %q", effects, inDiscord.Content, inDiscord.Embeds)
		}
		if effects := inSlack.Read().Effects; len(effects) > 0 {
			t.Fatalf("Slack reads %q in %q", effects, inSlack.Source)
		}
	})
}

func TestQuotedTextAndLogsLinkNowhere(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		message := richtext.Message{Log: hostileText().Draw(t, "log")}
		message.Add(rapid.SliceOfN(hostileSpan(richtext.Quoted), 1, 4).Draw(t, "spans")...)
		inDiscord, inSlack := w.post(t, message)
		for _, link := range append(inDiscord.Read().Links, inSlack.Read().Links...) {
			if link != "https://forge.example/a_%28b%29?c=1&d=%40here%7C%3E" {
				t.Fatalf("%q is a link in %q or %q", link, inDiscord.Content, inSlack.Source)
			}
		}
	})
}

func TestTextIsShownAsItWasWritten(t *testing.T) {
	w := newWorld(t)
	// Spaces may move, and a sign that has no escape becomes its look-alike.
	alike := strings.NewReplacer("ˋ", "`", "∗", "*", "＿", "_", "∼", "~")
	plain := func(text string) string { return alike.Replace(strings.Join(strings.Fields(text), "")) }
	rapid.Check(t, func(t *rapid.T) {
		spans := rapid.SliceOfN(hostileSpan("", richtext.Strong, richtext.Quoted), 1, 4).Draw(t, "spans")
		want := "x"
		for i := range spans {
			spans[i].Text, spans[i].URL = strings.ToValidUTF8(strings.ReplaceAll(spans[i].Text, "\r", ""), ""), ""
			want += escape.Terminal(spans[i].Text)
		}
		var message richtext.Message
		message.Add(append([]richtext.Span{{Text: "x "}}, spans...)...)
		inDiscord, inSlack := w.post(t, message)
		if plain(inDiscord.Text()) != plain(want) || plain(inSlack.Text()) != plain(want) {
			t.Fatalf("want %q; Discord shows %q for %q, and Slack %q for %q", want, inDiscord.Text(), inDiscord.Content, inSlack.Text(), inSlack.Source)
		}
	})
}

func TestLayout(t *testing.T) {
	w := newWorld(t)
	message := richtext.Say("2 fixes")
	message.Add(richtext.Span{Text: "Ready ", Style: richtext.Strong}, richtext.Span{Text: "!12", URL: "https://forge.example/12"}, richtext.Span{Text: " x is nil", Style: richtext.Quoted})
	message.Add()
	message.Add(richtext.Span{Text: "See https://staging.example/a_b."})
	message.Log = "one\ntwo\n"
	message.Buttons = []richtext.Button{{Label: "It works", Action: job.ItWorks, Report: "7"}}
	inDiscord, inSlack := w.post(t, message)
	expect.Equal(t, "content", inDiscord.Content, "2 fixes")
	expect.Equal(t, "embed", strings.Join(inDiscord.Embeds, "|"),
		"**Ready** [!12](<https://forge.example/12>) `x is nil`\n\nSee <https://staging.example/a_b>.\n```\none\ntwo\n```")
	expect.Equal(t, "buttons", fmt.Sprint(inDiscord.Buttons), "[{It works works:7}]")
	expect.Equal(t, "Slack", inSlack, slack.Message{
		Source: "2 fixes\n*Ready* <https://forge.example/12|!12> `x is nil`\n\nSee <https://staging.example/a_b>.\n```\none\ntwo\n```"})
}

func TestWhatGoesFromALongMessage(t *testing.T) {
	w := newWorld(t)
	shown := func(message richtext.Message) []string {
		inDiscord, inSlack := w.post(t, message)
		return []string{inDiscord.Text(), inSlack.Text()}
	}
	summary := func(fixes int) richtext.Message {
		message := richtext.Say("first")
		for i := range fixes {
			message.Add(richtext.Span{Text: fmt.Sprintf("fix %d; %s", i, strings.Repeat("😀", 20))})
			message.AddDetail(richtext.Span{Text: fmt.Sprintf("detail %d; %s", i, strings.Repeat("x", 90))})
		}
		message.Add(richtext.Span{Text: "cost"})
		return message
	}
	for _, text := range shown(summary(40)) {
		has(t, text, "first\nfix 0;", "detail 0;", "fix 39;", fmt.Sprintf("\n… %d lines left out\ncost", 40-strings.Count(text, "detail")))
		lacks(t, text, "detail 39;")
	}
	for _, text := range shown(summary(200)) {
		has(t, text, "fix 70;", fmt.Sprintf("\n… %d lines left out\ncost", 400-strings.Count(text, "fix")))
		lacks(t, text, "detail", "fix 199;")
	}

	huge := richtext.Say(strings.Repeat("title ", 1000))
	huge.Add(richtext.Span{Text: "before "}, richtext.Span{Text: strings.Repeat("y", 9000), Style: richtext.Quoted}, richtext.Span{Text: " after"})
	huge.AddDetail(richtext.Span{Text: "detail"})
	huge.Add(richtext.Span{Text: "cost"})
	huge.Log = "oldest\n" + strings.Repeat("a line\n", 2000) + "newest\n"
	for _, text := range shown(huge) {
		has(t, text, "…\nbefore yyy", "y… after\ndetail\ncost\n…", "a line\nnewest")
		lacks(t, text, "oldest", "left out")
	}
}

func TestButtonsStayWithinLimits(t *testing.T) {
	w := newWorld(t)
	message := richtext.Say("many")
	message.Buttons = []richtext.Button{{Label: "Too long an id", Action: job.FixIt, Report: strings.Repeat("9", 100)}}
	for i := range 60 {
		message.Buttons = append(message.Buttons, richtext.Button{Label: strings.Repeat("😀", 80), Action: job.FixIt, Report: fmt.Sprint(i / 2)})
	}
	inDiscord, _ := w.post(t, message)
	expect.Equal(t, "buttons", len(inDiscord.Buttons), 25)
}
