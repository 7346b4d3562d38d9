package discord

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"
)

// nonceLife is the short end of Discord's "few minutes".
const nonceLife = 2 * time.Minute

type channel struct {
	// closed is a channel that the bot may not post in, or a deleted webhook.
	closed   bool
	messages []Message
}

// AddChannel adds a channel in which the bot may post.
func (s *Server) AddChannel(id string) {
	defer s.lock()()
	s.channels[id] = &channel{}
}

// SetPermission gives or takes the bot's permission to post in a channel that was added.
func (s *Server) SetPermission(channel string, mayPost bool) {
	defer s.lock()()
	s.channels[channel].closed = !mayPost
}

// Messages lists what the bot posted in a channel that was added, oldest first.
func (s *Server) Messages(channel string) []Message {
	defer s.lock()()
	return slices.Clone(s.channels[channel].messages)
}

// AddWebhook adds a webhook and returns the path of its URL.
func (s *Server) AddWebhook() (path string) {
	defer s.lock()()
	id := s.newID()
	path = "/api/webhooks/" + id + "/stand-in-webhook-token-" + id
	s.webhooks[path] = &channel{}
	return path
}

// DeleteWebhook deletes a webhook. Its messages stay.
func (s *Server) DeleteWebhook(path string) {
	defer s.lock()()
	s.webhooks[path].closed = true
}

// WebhookMessages lists what a webhook posted, oldest first.
func (s *Server) WebhookMessages(path string) []Message {
	defer s.lock()()
	return slices.Clone(s.webhooks[path].messages)
}

func (s *Server) postAsBot(r *http.Request) (int, any) {
	id := r.PathValue("channel")
	target := s.channels[id]
	if target == nil {
		return refuse(http.StatusNotFound, 10003, "Unknown Channel")
	}
	if target.closed {
		return refuse(http.StatusForbidden, 50013, "Missing Permissions")
	}
	d, err := readDraft(json.NewDecoder(r.Body))
	if err != nil {
		return invalid(err)
	}
	// A nonce is the author's, whatever the channel.
	if earlier, ok := s.nonces[d.Nonce]; ok && d.EnforceNonce && s.now().Sub(earlier.posted) < nonceLife {
		return http.StatusOK, earlier.wire()
	}
	message := s.accept(d, id, "users", "roles", "everyone")
	target.messages = append(target.messages, message)
	if d.Nonce != "" {
		s.nonces[d.Nonce] = message
	}
	return http.StatusOK, message.wire()
}

func (s *Server) postByWebhook(r *http.Request) (int, any) {
	target := s.webhooks[r.URL.Path]
	if target == nil {
		return refuse(http.StatusUnauthorized, 50027, "Invalid Webhook Token")
	}
	if target.closed {
		return refuse(http.StatusNotFound, 10015, "Unknown Webhook")
	}
	d, err := readDraft(json.NewDecoder(r.Body))
	if len(d.Rows) > 0 {
		err = errors.New("a channel webhook cannot send buttons that can be clicked")
	}
	if err != nil {
		return invalid(err)
	}
	message := s.accept(d, r.PathValue("id"), "users")
	message.Thread = r.URL.Query().Get("thread_id")
	target.messages = append(target.messages, message)
	if r.URL.Query().Get("wait") != "true" {
		return http.StatusNoContent, nil
	}
	return http.StatusOK, message.wire()
}
