package config

import (
	"regexp"
	"slices"

	"autofixd/internal/daemon/schedule"
)

// Chat says where summaries go and who may command the bot. The webhooks need
// no keys: each is used when its secret is set.
type Chat struct {
	// SummaryAt is nil where a summary is posted as soon as its run ends.
	SummaryAt *schedule.Schedule `key:"summary_at" as:"timeOfDay"`
	// Discord.Guild is empty where there is no bot.
	Discord Discord `key:"discord"`
}

// Discord is the bot's server and its maintainers.
type Discord struct {
	Guild         string   `key:"guild" as:"snowflake"`
	Channel       string   `key:"channel" as:"snowflake"`
	Users         []string `key:"users" as:"snowflake"`
	Roles         []string `key:"roles" as:"snowflake"`
	ReportsPerDay int      `key:"reports_per_day" as:"positive" default:"3"`
	URL           string   `key:"url" as:"address" default:"https://discord.com/api/v10"`
}

func (*Config) checkChat(top place) error {
	discord := top.at("chat", "discord")
	for _, required := range []place{discord.at("guild"), discord.at("channel")} {
		if discord.given() && !required.given() {
			return required.fail("is missing", "The bot needs the ids of its server (guild) and of the maintainers' "+
				"channel. A webhook needs no discord block.")
		}
	}
	return nil
}

func (c *Config) checkClients(project *Project, at place) error {
	at = at.at("client_roles")
	if len(project.ClientRoles) > 0 && c.Chat.Discord.Guild == "" {
		return at.fail("needs the Discord bot", "Set chat.discord.guild and chat.discord.channel.")
	}
	for _, role := range project.ClientRoles {
		if slices.Contains(c.Chat.Discord.Roles, role) {
			return at.fail(
				"holds "+role+", which is also in chat.discord.roles and so may command the bot in every project",
				"Give clients a role of their own. Maintainers can report without one.")
		}
	}
	return nil
}

var snowflakeShape = regexp.MustCompile(`^[1-9]\d{0,18}$`)

// snowflake is one of Discord's ids.
func snowflake(text string) (string, *fault) {
	if !snowflakeShape.MatchString(text) {
		return "", isNot(text, "a Discord id",
			"Write the number, not the name: turn on Developer Mode in Discord, then right-click and Copy ID.")
	}
	return text, nil
}
