package chat

import "github.com/disgoorg/disgo/discord"

const commandName = "autofix"

// The subcommands.
const (
	runCommand    = "run"
	statusCommand = "status"
	sentryCommand = "sentry"
	stopCommand   = "stop"
	reportCommand = "report"
)

// The options.
const (
	issueOption   = "issue"
	projectOption = "project"
	textOption    = "text"
)

// Limits on what is typed, in characters.
const (
	nameLimit   = 300
	reportLimit = 1500
)

// commands is shown to everyone in the guild. So it offers no choice of
// projects: clients must not learn each other's names.
func commands() []discord.ApplicationCommandCreate {
	project := discord.ApplicationCommandOptionString{
		Name: projectOption, Description: "The project's name", MaxLength: new(nameLimit),
	}
	issue := discord.ApplicationCommandOptionString{
		Name: issueOption, Description: "One Sentry issue to fix", MaxLength: new(nameLimit),
	}
	text := discord.ApplicationCommandOptionString{
		Name: textOption, Description: "What you did, and what went wrong", Required: true, MaxLength: new(reportLimit),
	}
	return []discord.ApplicationCommandCreate{discord.SlashCommandCreate{
		Name: commandName, Description: "Find and fix errors",
		Options: []discord.ApplicationCommandOption{
			subcommand(runCommand, "Start a run now", issue, project),
			subcommand(statusCommand, "Show whether a run is going, and its log"),
			subcommand(sentryCommand, "List the top errors in Sentry", project),
			subcommand(stopCommand, "Cancel the run"),
			subcommand(reportCommand, "Report a bug", text, project),
		},
	}}
}

func subcommand(
	name, description string, options ...discord.ApplicationCommandOption,
) discord.ApplicationCommandOption {
	return discord.ApplicationCommandOptionSubCommand{Name: name, Description: description, Options: options}
}
