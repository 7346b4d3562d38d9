package chat

import (
	"slices"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/snowflake/v2"
)

// person is who sent an interaction, and what the config lets them do.
type person struct {
	id         string
	maintainer bool
	// projects are those in which they may report bugs.
	projects []string
}

func (b Bot) identify(interaction discord.Interaction) person {
	who := person{id: interaction.User().ID.String()}
	member, guild := interaction.Member(), interaction.GuildID()
	if member == nil || guild == nil || guild.String() != b.Discord.Guild {
		return who
	}
	holds := func(roles []string) bool {
		return slices.ContainsFunc(member.RoleIDs, func(role snowflake.ID) bool {
			return slices.Contains(roles, role.String())
		})
	}
	who.maintainer = slices.Contains(b.Users, who.id) || holds(b.Roles)
	for _, clients := range b.Clients {
		if who.maintainer || holds(clients.Roles) {
			who.projects = append(who.projects, clients.Project)
		}
	}
	return who
}

func (p person) isClient() bool { return len(p.projects) > 0 }
