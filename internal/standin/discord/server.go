// Package discord is a stand-in for the part of Discord that a bot with slash
// commands and a channel webhook use: the REST API and the gateway. It refuses
// what the real one refuses.
package discord

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// APIPath follows the server's address in a client's base URL.
const APIPath = "/api/v10"

const applicationID = "1"

// Server is an http.Handler, and safe for concurrent use.
type Server struct {
	token, guild string
	routes       *http.ServeMux

	mutex        sync.Mutex
	now          func() time.Time
	lastID       int
	down         bool
	loseReply    bool
	limitedUntil time.Time
	channels     map[string]*channel
	webhooks     map[string]*channel
	nonces       map[string]Message
	pings        []string
	commands     []command
	interactions map[string]*interaction
	session      *session
	identifies   int
	resumes      int
}

// New returns a server with one bot, which is in one guild that has no channel yet.
func New(token, guild string) *Server {
	s := &Server{
		token: token, guild: guild, routes: http.NewServeMux(), now: time.Now, lastID: 9000,
		channels: map[string]*channel{}, webhooks: map[string]*channel{},
		nonces: map[string]Message{}, interactions: map[string]*interaction{},
	}
	s.routes.HandleFunc("GET "+gatewayPath, s.serveGateway)
	s.route("GET", APIPath+"/gateway/bot", s.asBot(s.showGateway))
	s.route("GET", APIPath+"/applications/@me", s.asBot(showApplication))
	s.route("PUT", APIPath+"/applications/{application}/guilds/{guild}/commands", s.asBot(s.setCommands))
	s.route("POST", APIPath+"/channels/{channel}/messages", s.asBot(s.postAsBot))
	s.route("POST", APIPath+"/interactions/{id}/{token}/callback", s.acknowledge)
	s.route("PATCH", APIPath+"/webhooks/{application}/{token}/messages/@original", s.editReply)
	s.route("POST", "/api/webhooks/{id}/{token}", s.postByWebhook)
	return s
}

// SetClock replaces the real time, by which tokens, nonces and rate limits end.
func (s *Server) SetClock(now func() time.Time) {
	defer s.lock()()
	s.now = now
}

// Down drops the gateway's connection and answers everything with 503 until Up.
func (s *Server) Down() {
	defer s.lock()()
	s.down = true
	s.session.drop()
}

// Up ends an outage.
func (s *Server) Up() {
	defer s.lock()()
	s.down = false
}

// RateLimit answers REST calls with 429 until pause has passed.
func (s *Server) RateLimit(pause time.Duration) {
	defer s.lock()()
	s.limitedUntil = s.now().Add(pause)
}

// LoseNextReply carries out the next REST call and then answers it with 502.
func (s *Server) LoseNextReply() {
	defer s.lock()()
	s.loseReply = true
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	unlock := s.lock()
	down := s.down
	unlock()
	if down {
		http.Error(w, "upstream connect error", http.StatusServiceUnavailable)
		return
	}
	s.routes.ServeHTTP(w, r)
}

type object = map[string]any

// endpoint runs under the server's lock. A nil body is none.
type endpoint func(*http.Request) (status int, body any)

func (s *Server) route(method, path string, serve endpoint) {
	s.routes.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		defer s.lock()()
		if left := s.limitedUntil.Sub(s.now()).Seconds(); left > 0 {
			w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(left)))
			answer(w, http.StatusTooManyRequests, object{
				"message": "You are being rate limited.", "retry_after": left, "global": false,
			})
			return
		}
		status, body := serve(r)
		if s.loseReply {
			s.loseReply = false
			http.Error(w, "bad gateway", http.StatusBadGateway)
			return
		}
		answer(w, status, body)
	})
}

func (s *Server) asBot(serve endpoint) endpoint {
	return func(r *http.Request) (int, any) {
		if r.Header.Get("Authorization") != "Bot "+s.token {
			return refuse(http.StatusUnauthorized, 0, "401: Unauthorized")
		}
		return serve(r)
	}
}

func showApplication(*http.Request) (int, any) {
	return http.StatusOK, object{"id": applicationID, "name": "autofixd"}
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if body != nil {
		_ = json.NewEncoder(w).Encode(body)
	}
}

func refuse(status, code int, message string) (int, any) {
	return status, object{"code": code, "message": message}
}

func invalid(err error) (int, any) {
	return refuse(http.StatusBadRequest, 50035, "Invalid Form Body: "+err.Error())
}

func (s *Server) lock() (unlock func()) {
	s.mutex.Lock()
	return s.mutex.Unlock
}

func (s *Server) newID() string {
	s.lastID++
	return strconv.Itoa(s.lastID)
}

// await polls done, which runs under the lock.
func (s *Server) await(ctx context.Context, done func() bool) error {
	for {
		unlock := s.lock()
		finished := done()
		unlock()
		if finished {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}
