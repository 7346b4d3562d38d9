package config

import (
	"regexp"
	"slices"
	"time"

	"autofixd/internal/schedule"
)

// Chat says where summaries go and who may command the bot. The webhooks need
// no keys: each is used when its secret is set.
type Chat struct {
	// SummaryAt is nil where a summary is posted as soon as its run ends.
	SummaryAt *schedule.Schedule
	// Discord.Guild is empty where there is no bot.
	Discord Discord
}

// Discord is the bot's server and its maintainers.
type Discord struct {
	URL, Guild, Channel string
	Users, Roles        []string
	ReportsPerDay       int
}

type chatKeys struct {
	SummaryAt timeOfDay   `key:"summary_at"`
	Discord   discordKeys `key:"discord"`
}

type discordKeys struct {
	Guild         snowflake   `key:"guild"`
	Channel       snowflake   `key:"channel"`
	Users         []snowflake `key:"users"`
	Roles         []snowflake `key:"roles"`
	ReportsPerDay positive    `key:"reports_per_day"`
	URL           address     `key:"url"`
}

func defaultChat() chatKeys {
	return chatKeys{Discord: discordKeys{ReportsPerDay: 3, URL: "https://discord.com/api/v10"}}
}

func (c *Config) setChat(top place, keys fileKeys) error {
	discord := keys.Chat.Discord
	c.Chat = Chat{Discord: Discord{
		URL: string(discord.URL), Guild: string(discord.Guild), Channel: string(discord.Channel),
		Users: plain(discord.Users), Roles: plain(discord.Roles), ReportsPerDay: int(discord.ReportsPerDay),
	}}
	for _, required := range []place{top.at("chat", "discord", "guild"), top.at("chat", "discord", "channel")} {
		if top.at("chat", "discord").given() && !required.given() {
			return required.fail("is missing", "The bot needs the ids of its server (guild) and of the maintainers' channel. A webhook needs no discord block.")
		}
	}
	if keys.Chat.SummaryAt == "" {
		return nil
	}
	daily, err := schedule.Parse(string(keys.Chat.SummaryAt), c.Location)
	c.Chat.SummaryAt = &daily
	return err
}

func (c *Config) setClients(project *Project, at place, keys projectKeys) error {
	if project.ClientRoles = plain(keys.ClientRoles); len(project.ClientRoles) > 0 && c.Chat.Discord.Guild == "" {
		return at.at("client_roles").fail("needs the Discord bot", "Set chat.discord.guild and chat.discord.channel.")
	}
	for _, role := range project.ClientRoles {
		if slices.Contains(c.Chat.Discord.Roles, role) {
			return at.at("client_roles").fail("holds "+role+", which is also in chat.discord.roles and so may command the bot in every project",
				"Give clients a role of their own. Maintainers can report without one.")
		}
	}
	return nil
}

// timeOfDay holds the cron line that fires at it.
type timeOfDay string

func (t *timeOfDay) set(text string) *fault {
	at, err := time.Parse("15:04", text)
	if err != nil {
		return isNot(text, "a time of day", `Write hours and minutes on the 24-hour clock, such as "08:00".`)
	}
	*t = timeOfDay(at.Format("04 15 * * *"))
	return nil
}

// snowflake is one of Discord's ids.
type snowflake string

var snowflakeShape = regexp.MustCompile(`^[1-9]\d{0,18}$`)

func (s *snowflake) set(text string) *fault {
	if !snowflakeShape.MatchString(text) {
		return isNot(text, "a Discord id", "Write the number, not the name: turn on Developer Mode in Discord, then right-click and Copy ID.")
	}
	*s = snowflake(text)
	return nil
}
