package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/disgoorg/disgo/discord"

	"autofixd/internal/job"
)

// request is a command or a click, ready to be carried out.
type request struct {
	// name is for the log. It leaves out the text of a report, which is not yet redacted.
	name       string
	forClients bool
	do         func(context.Context) (job.Message, error)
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

func (b Bot) readCommand(data discord.SlashCommandInteractionData, who person, channel discord.InteractionChannel) request {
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
		r.do = func(ctx context.Context) (job.Message, error) { return b.Desk.Run(ctx, issue, project) }
	case statusCommand:
		r.do = b.Desk.Status
	case sentryCommand:
		r.do = func(ctx context.Context) (job.Message, error) { return b.Desk.Errors(ctx, project) }
	case stopCommand:
		r.do = b.Desk.Stop
	case reportCommand:
		r.forClients = true
		r.do = func(ctx context.Context) (job.Message, error) {
			return b.report(ctx, who, project, channel.ID().String(), option(textOption))
		}
	}
	return r
}

func (b Bot) report(ctx context.Context, who person, project, channel, text string) (job.Message, error) {
	if project == "" && len(who.projects) == 1 {
		project = who.projects[0]
	}
	if slices.Contains(who.projects, project) {
		return b.Desk.Report(ctx, project, who.id, channel, text)
	}
	// The same words whether or not the project exists: it may be another client's.
	b.record(ctx, job.EventNote, "Discord user %s was refused a report: %q is not one of their projects", who.id, project)
	reply := job.Say("Nothing was reported. Send it again with one of these as project: " + strings.Join(who.projects, ", "))
	reply.Add(job.Span{Text: "You wrote: "}, job.Span{Text: text, Style: job.Quoted})
	return reply, nil
}

func (b Bot) readClick(buttonID string, who person) request {
	name, report, _ := strings.Cut(buttonID, ":")
	r := unknown(fmt.Sprintf("the button %q", buttonID))
	switch action := job.Action(name); action {
	case job.FixIt:
		r.do = func(ctx context.Context) (job.Message, error) { return b.Desk.FixReport(ctx, report) }
	case job.ItWorks, job.StillBroken:
		r.forClients = true
		r.do = func(ctx context.Context) (job.Message, error) { return b.Desk.Answer(ctx, report, who.id, action) }
	}
	return r
}

func unknown(name string) request {
	return request{name: name, do: func(context.Context) (job.Message, error) {
		return job.Say("This version of autofixd does not know that command or button."), nil
	}}
}
