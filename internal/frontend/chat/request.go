package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/disgoorg/disgo/discord"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/richtext"
)

// request is a command or a click, ready to be carried out.
type request struct {
	// name is for the log. It leaves out the text of a report, which is not yet redacted.
	name       string
	forClients bool
	do         func(context.Context) (richtext.Message, error)
}

func (b Bot) read(interaction discord.Interaction, who person) request {
	switch interaction := interaction.(type) {
	case discord.ApplicationCommandInteraction:
		if data, ok := interaction.Data.(discord.SlashCommandInteractionData); ok {
			return b.readCommand(data, who, interaction.Channel())
		}
	case discord.ComponentInteraction:
		return b.readClick(interaction.Data.CustomID(), who)
	}
	return unknown("an unknown interaction")
}

func (b Bot) readCommand(
	data discord.SlashCommandInteractionData, who person, channel discord.InteractionChannel,
) request {
	option := func(name string) string { return strings.TrimSpace(data.String(name)) }
	issue, project := option(issueOption), option(projectOption)
	subcommand := strings.TrimPrefix(data.CommandPath(), "/"+commandName+"/")
	r := unknown("/" + commandName + " " + subcommand)
	for _, name := range []string{issueOption, projectOption} {
		if option(name) != "" {
			r.name += fmt.Sprintf(" %s:%q", name, option(name))
		}
	}
	switch subcommand {
	case runCommand:
		r.do = func(ctx context.Context) (richtext.Message, error) { return b.Requests.Run(ctx, issue, project) }
	case statusCommand:
		r.do = b.Requests.Status
	case sentryCommand:
		r.do = func(ctx context.Context) (richtext.Message, error) { return b.Requests.Errors(ctx, project) }
	case stopCommand:
		r.do = b.Requests.Stop
	case reportCommand:
		r.forClients = true
		r.do = func(ctx context.Context) (richtext.Message, error) {
			return b.report(ctx, who, project, channel.ID().String(), option(textOption))
		}
	}
	return r
}

func (b Bot) report(ctx context.Context, who person, project, channel, text string) (richtext.Message, error) {
	if project == "" && len(who.projects) == 1 {
		project = who.projects[0]
	}
	if slices.Contains(who.projects, project) {
		return b.Requests.Report(ctx, project, who.id, channel, text)
	}
	// The same words whether or not the project exists: it may be another client's.
	b.record(ctx, progress.Info, "Discord user %s was refused a report: %q is not one of their projects",
		who.id, project)
	reply := richtext.Say("Nothing was reported. Send it again with one of these as project: " +
		strings.Join(who.projects, ", "))
	reply.Add(richtext.Span{Text: "You wrote: "}, richtext.Span{Text: text, Style: richtext.Quoted})
	return reply, nil
}

func (b Bot) readClick(buttonID string, who person) request {
	name, report, _ := strings.Cut(buttonID, ":")
	r := unknown(fmt.Sprintf("the button %q", buttonID))
	switch action := job.Action(name); action {
	case job.FixIt:
		r.do = func(ctx context.Context) (richtext.Message, error) { return b.Requests.FixReport(ctx, report) }
	case job.ItWorks, job.StillBroken:
		r.forClients = true
		r.do = func(ctx context.Context) (richtext.Message, error) {
			return b.Requests.Answer(ctx, report, who.id, action)
		}
	}
	return r
}

func unknown(name string) request {
	return request{name: name, do: func(context.Context) (richtext.Message, error) {
		return richtext.Say("This version of autofixd does not know that command or button."), nil
	}}
}
