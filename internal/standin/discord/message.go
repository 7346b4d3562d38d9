package discord

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

// Message is a message that Discord took.
type Message struct {
	ID, Channel string
	// Thread is the thread_id that a webhook was called with.
	Thread  string
	Content string
	// Embeds holds the description of each embed.
	Embeds  []string
	Buttons []Button
	// Ephemeral messages are shown only to the person who asked.
	Ephemeral bool

	posted time.Time
}

// Button is a button that can be clicked.
type Button struct {
	Label    string `json:"label"`
	CustomID string `json:"custom_id"`
}

const ephemeralFlag = 64

// draft is a message as a client sends it.
type draft struct {
	Content string `json:"content"`
	Embeds  []struct {
		Description string `json:"description"`
	} `json:"embeds"`
	Rows []struct {
		Buttons []Button `json:"components"`
	} `json:"components"`
	AllowedMentions *struct {
		Parse, Users, Roles []string
	} `json:"allowed_mentions"`
	Flags        int    `json:"flags"`
	Nonce        string `json:"nonce"`
	EnforceNonce bool   `json:"enforce_nonce"`
}

// length takes the strictest reading of a "character": an emoji is two.
func length(text string) int { return len(utf16.Encode([]rune(text))) }

func within(field, text string, least, most int) error {
	if length(strings.TrimSpace(text)) < least || length(text) > most {
		return fmt.Errorf("%s must be between %d and %d in length", field, least, most)
	}
	return nil
}

func (d draft) check() error {
	faults := []error{within("content", d.Content, 0, 2000), within("nonce", d.Nonce, 0, 25)}
	total := 0
	for _, embed := range d.Embeds {
		total += length(embed.Description)
		faults = append(faults, within("description", embed.Description, 1, 4096))
	}
	if len(d.Embeds) > 10 || total > 6000 || len(d.Rows) > 5 {
		faults = append(faults, errors.New("too much in embeds or components"))
	}
	if strings.TrimSpace(d.Content) == "" && len(d.Embeds)+len(d.Rows) == 0 {
		faults = append(faults, errors.New("cannot send an empty message"))
	}
	seen := map[string]bool{}
	for _, row := range d.Rows {
		if len(row.Buttons) < 1 || len(row.Buttons) > 5 {
			faults = append(faults, errors.New("a row holds 1 to 5 buttons"))
		}
		for _, button := range row.Buttons {
			faults = append(faults, within("label", button.Label, 1, 80), within("custom_id", button.CustomID, 1, 100))
			if seen[button.CustomID] {
				faults = append(faults, errors.New("custom_id cannot be duplicated"))
			}
			seen[button.CustomID] = true
		}
	}
	return errors.Join(faults...)
}

// Pings lists every mention that notified someone, as it was written.
func (s *Server) Pings() []string {
	defer s.lock()()
	return slices.Clone(s.pings)
}

var mention = regexp.MustCompile(`@everyone|@here|<@([!&]?)(\d+)>`)

// accept makes a message of a checked draft. unasked are the kinds of mention
// that ping when the draft has no allowed_mentions. An embed never pings.
func (s *Server) accept(d draft, channel string, unasked ...string) Message {
	for _, match := range mention.FindAllStringSubmatch(d.Content, -1) {
		kinds, named := unasked, []string(nil)
		if allowed := d.AllowedMentions; allowed != nil {
			kinds, named = allowed.Parse, slices.Concat(allowed.Users, allowed.Roles)
		}
		kind := "users"
		if match[2] == "" {
			kind = "everyone"
		} else if match[1] == "&" {
			kind = "roles"
		}
		if slices.Contains(kinds, kind) || slices.Contains(named, match[2]) {
			s.pings = append(s.pings, match[0])
		}
	}
	message := Message{ID: s.newID(), Channel: channel, Content: d.Content, posted: s.now()}
	for _, embed := range d.Embeds {
		message.Embeds = append(message.Embeds, embed.Description)
	}
	for _, row := range d.Rows {
		message.Buttons = append(message.Buttons, row.Buttons...)
	}
	return message
}

func readDraft(decoder *json.Decoder) (d draft, err error) {
	if err := decoder.Decode(&d); err != nil {
		return d, err
	}
	return d, d.check()
}

func (m Message) wire() object {
	return object{"id": m.ID, "channel_id": m.Channel, "content": m.Content}
}
