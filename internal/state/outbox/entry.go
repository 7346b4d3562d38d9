// Package outbox holds chat messages that wait in the data folder to be sent.
package outbox

import (
	"time"

	"autofixd/internal/text/richtext"
)

// Entry is a message on its way to one place.
type Entry struct {
	// ID names what the entry is about, so that posting it again changes nothing.
	ID string      `json:"id"`
	To Destination `json:"to"`
	// Channel is for ToBot, and empty for the maintainers' own.
	Channel string           `json:"channel,omitzero"`
	Message richtext.Message `json:"message"`
	// Due is when it was first meant to go, and Tries how often it was taken out since.
	Due   time.Time `json:"due"`
	Tries int       `json:"-"`
}

// Destination is a way into a chat.
type Destination string

// The destinations.
const (
	ToBot            Destination = "discord_bot"
	ToDiscordWebhook Destination = "discord_webhook"
	ToSlackWebhook   Destination = "slack_webhook"
)
