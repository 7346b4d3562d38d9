package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const (
	answerWithin = 3 * time.Second
	tokenLife    = 15 * time.Minute
)

// Types of interaction, and of answer.
const (
	commandInteraction = 2
	clickInteraction   = 3
	messageAnswer      = 4
	deferredAnswer     = 5
)

// Member is a person, and where they are typing.
type Member struct {
	ID    string
	Roles []string
	// Channel is where commands are typed; "3" if empty.
	Channel string
	// Guild is the server's own if empty.
	Guild string
	// Direct is a direct message, which has neither guild nor roles.
	Direct bool
}

type interaction struct {
	id, channel         string
	created             time.Time
	answered, ephemeral bool
	reply               *Message
	// failure is why the person will never see a reply.
	failure error
}

// Command sends a subcommand of the bot's slash command, and waits for the final reply.
func (s *Server) Command(ctx context.Context, from Member, subcommand string, options Options) (Message, error) {
	unlock := s.lock()
	data, err := s.compose(subcommand, options)
	unlock()
	if err != nil {
		return Message{}, err
	}
	return s.interact(ctx, from, object{"type": commandInteraction, "data": data})
}

// Click clicks the button of message that has this label, and waits for the final reply.
func (s *Server) Click(ctx context.Context, from Member, message Message, label string) (Message, error) {
	index := slices.IndexFunc(message.Buttons, func(b Button) bool { return b.Label == label })
	if index < 0 {
		return Message{}, fmt.Errorf("no button %q among %v", label, message.Buttons)
	}
	from.Channel = message.Channel
	return s.interact(ctx, from, object{"type": clickInteraction, "message": message.wire(),
		"data": object{"component_type": 2, "custom_id": message.Buttons[index].CustomID}})
}

func (s *Server) interact(ctx context.Context, from Member, event object) (Message, error) {
	pending, err := s.begin(from, event)
	if err != nil {
		return Message{}, err
	}
	patience, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	if s.await(patience, func() bool { return pending.answered }) != nil {
		return Message{}, errors.New("the application did not respond")
	}
	var reply Message
	var failure error
	err = s.await(ctx, func() bool {
		if pending.reply != nil {
			reply = *pending.reply
			return true
		}
		failure = pending.failure
		return failure != nil
	})
	return reply, cmp.Or(failure, err)
}

func (s *Server) begin(from Member, event object) (*interaction, error) {
	defer s.lock()()
	if s.session == nil {
		return nil, errors.New("the bot is offline")
	}
	pending := &interaction{id: s.newID(), channel: cmp.Or(from.Channel, "3"), created: s.now()}
	token := "interaction-token-" + pending.id
	s.interactions[token] = pending
	event["id"], event["token"], event["application_id"], event["version"] = pending.id, token, applicationID, 1
	user := object{"id": from.ID, "username": "user" + from.ID}
	if from.Direct {
		event["user"], event["channel"] = user, object{"id": pending.channel, "type": 1}
	} else {
		event["guild_id"], event["channel"] = cmp.Or(from.Guild, s.guild), object{"id": pending.channel, "type": 0}
		event["member"] = object{"user": user, "roles": append([]string{}, from.Roles...), "permissions": "32"}
	}
	s.session.dispatch("INTERACTION_CREATE", event)
	return pending, nil
}

func (s *Server) acknowledge(r *http.Request) (int, any) {
	pending := s.interactions[r.PathValue("token")]
	switch {
	case pending != nil && pending.answered:
		return refuse(http.StatusBadRequest, 40060, "Interaction has already been acknowledged.")
	case pending == nil || pending.id != r.PathValue("id") || s.now().Sub(pending.created) > answerWithin:
		return refuse(http.StatusNotFound, 10062, "Unknown interaction")
	}
	var body struct {
		Type int   `json:"type"`
		Data draft `json:"data"`
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	if body.Type == messageAnswer {
		err = errors.Join(err, body.Data.check())
	} else if body.Type != deferredAnswer {
		err = cmp.Or(err, fmt.Errorf("the stand-in knows no answer of type %d", body.Type))
	}
	if err != nil {
		return invalid(err)
	}
	pending.answered, pending.ephemeral = true, body.Data.Flags&ephemeralFlag != 0
	if body.Type == messageAnswer {
		s.showReply(pending, body.Data)
	}
	return http.StatusNoContent, nil
}

func (s *Server) editReply(r *http.Request) (int, any) {
	pending := s.interactions[r.PathValue("token")]
	if pending == nil || !pending.answered || r.PathValue("application") != applicationID {
		return refuse(http.StatusNotFound, 10015, "Unknown Webhook")
	}
	if s.now().Sub(pending.created) > tokenLife {
		pending.failure = errors.New("the reply came after the interaction's token had expired")
		return refuse(http.StatusUnauthorized, 50027, "Invalid Webhook Token")
	}
	d, err := readDraft(json.NewDecoder(r.Body))
	if err != nil {
		pending.failure = fmt.Errorf("the reply was refused: %w", err)
		return invalid(err)
	}
	s.showReply(pending, d)
	return http.StatusOK, pending.reply.wire()
}

func (s *Server) showReply(pending *interaction, d draft) {
	// An edit without allowed_mentions is parsed with every kind allowed.
	reply := s.accept(d, pending.channel, "users", "roles", "everyone")
	reply.Ephemeral = pending.ephemeral
	pending.reply = &reply
}
