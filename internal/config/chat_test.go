package config

import "testing"

func TestMistakesInChatAndStaging(t *testing.T) {
	top := func(line string) string { return minimal + line + "\n" }
	project := func(line string) string { return minimal + "    " + line + "\n" }
	bot := func(keys string) string { return "chat: {discord: {guild: 1, channel: 2, " + keys + "}}\n" }
	branch := func(name string) string {
		return project("staging: {url: 'https://s.example.com', branch: '" + name + "'}")
	}
	for _, c := range []struct{ text, cause, remedy string }{
		{top("chat: {discord: {channel: 2}}"), ":5: chat.discord.guild is missing", "A webhook needs no"},
		{top("chat: {discord: {guild: 1}}"), ":5: chat.discord.channel is missing", "maintainers' channel"},
		{top("chat: {discord: {guild: 1, channel: general}}"), `chat.discord.channel is "general"`, "Developer Mode"},
		{top("chat: {discord: {guild: 0, channel: 2}}"), "not a Discord id", "Copy ID"},
		{top("chat: {discord: {guild: 1e18, channel: 2}}"), "not a Discord id", "Copy ID"},
		{top("chat: {discord: {guild: 99999999999999999999, channel: 2}}"), "not a Discord id", "Copy ID"},
		{minimal + bot("users: [owner]"), `chat.discord.users is "owner"`, "not the name"},
		{minimal + bot("roles: ['<@&5>']"), "not a Discord id", "Copy ID"},
		{minimal + bot("reports_per_day: 0"), "1 or more", "digits"},
		{minimal + bot("url: discord.com"), "chat.discord.url is not a web address", "https://"},
		{top("chat: {summary_at: 8am}"), `:5: chat.summary_at is "8am"`, "24-hour clock"},
		{top("chat: {summary_at: '24:00'}"), "not a time of day", "08:00"},
		{project("client_roles: [5]"), ":5: client_roles needs the Discord bot", "chat.discord.guild"},
		{project("client_roles: [clients]") + bot("users: [3]"), "not a Discord id", "not the name"},
		{project("client_roles: [4, 5]") + bot("roles: [5]"), ":5: client_roles holds 5", "role of their own"},
		{project("staging: {branch: staging}"), ":5: staging needs both", "address"},
		{project("staging: {url: 'https://s.example.com'}"), ":5: staging needs both", "Name the branch"},
		{project("staging: {branch: staging, url: s.example.com}"), "staging.url is not a web address", "https://"},
		{branch("live") + "    base: live\n", ":5: staging.branch is the base branch", "of its own"},
		{branch("autofix/staging"), "not a name that a staging branch can have", "outside autofix/"},
		{branch("refs/heads/main"), "staging.branch is", "plain branch name"},
		{branch("HEAD"), "staging.branch is", "plain branch name"},
		{branch("a..b"), "staging.branch is", "plain branch name"},
		{branch("staging.lock"), "staging.branch is", "plain branch name"},
		{branch("+staging:main"), "staging.branch is", "plain branch name"},
	} {
		path := write(t, t.TempDir(), "autofixd.yaml", c.text)
		_, err := Load(path, nil)
		refused(t, err, path, c.cause, c.remedy)
	}
}
