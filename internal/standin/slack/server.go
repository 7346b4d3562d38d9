// Package slack is a stand-in for Slack's incoming webhooks. It refuses what
// the real ones refuse.
package slack

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
)

// textLimit is where Slack begins to split or cut a message. The stand-in
// refuses it instead, so that a test notices.
const textLimit = 4000

// Server is an http.Handler, and safe for concurrent use.
type Server struct {
	mutex    sync.Mutex
	down     bool
	pause    time.Duration
	webhooks map[string]*webhook
	pings    []string
}

type webhook struct {
	archived bool
	messages []Message
}

// New returns a server with no webhook.
func New() *Server { return &Server{webhooks: map[string]*webhook{}} }

// AddWebhook adds a webhook and returns the path of its URL.
func (s *Server) AddWebhook() (path string) {
	defer s.lock()()
	path = fmt.Sprintf("/services/T1/B1/stand-in-webhook-token-%d", len(s.webhooks)+1)
	s.webhooks[path] = &webhook{}
	return path
}

// Archive archives a webhook's channel.
func (s *Server) Archive(path string) {
	defer s.lock()()
	s.webhooks[path].archived = true
}

// Messages lists what a webhook posted, oldest first.
func (s *Server) Messages(path string) []Message {
	defer s.lock()()
	return slices.Clone(s.webhooks[path].messages)
}

// Pings lists every mention that notified someone, as it was written.
func (s *Server) Pings() []string {
	defer s.lock()()
	return slices.Clone(s.pings)
}

// Down answers everything with 503 until Up.
func (s *Server) Down() {
	defer s.lock()()
	s.down = true
}

// Up ends an outage.
func (s *Server) Up() {
	defer s.lock()()
	s.down = false
}

// RateLimit answers the next post with 429, and asks for pause.
func (s *Server) RateLimit(pause time.Duration) {
	defer s.lock()()
	s.pause = pause
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	status, word := s.post(w.Header(), r)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, word)
}

func (s *Server) post(header http.Header, r *http.Request) (status int, word string) {
	var body struct {
		Text        string `json:"text"`
		UnfurlLinks *bool  `json:"unfurl_links"`
		UnfurlMedia *bool  `json:"unfurl_media"`
	}
	target := s.webhooks[r.URL.Path]
	switch {
	case s.down:
		return http.StatusServiceUnavailable, "service_unavailable"
	case s.pause > 0:
		header.Set("Retry-After", fmt.Sprint(int(s.pause.Seconds())))
		s.pause = 0
		return http.StatusTooManyRequests, "rate_limited"
	case target == nil:
		return http.StatusNotFound, "no_service"
	case target.archived:
		return http.StatusGone, "channel_is_archived"
	case r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&body) != nil:
		return http.StatusBadRequest, "invalid_payload"
	case strings.TrimSpace(body.Text) == "":
		return http.StatusBadRequest, "no_text"
	case len(utf16.Encode([]rune(body.Text))) > textLimit:
		return http.StatusBadRequest, "msg_too_long"
	}
	s.pings = append(s.pings, mention.FindAllString(body.Text, -1)...)
	unfurls := body.UnfurlLinks == nil || *body.UnfurlLinks || body.UnfurlMedia == nil || *body.UnfurlMedia
	target.messages = append(target.messages, Message{Source: body.Text, Unfurls: unfurls})
	return http.StatusOK, "ok"
}

func (s *Server) lock() (unlock func()) {
	s.mutex.Lock()
	return s.mutex.Unlock
}
