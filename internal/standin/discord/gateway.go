package discord

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
)

const (
	gatewayPath     = "/ws"
	dailyIdentifies = 1000
)

// Opcodes.
const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11
)

// session outlives its connection, and keeps its events for a resume.
type session struct {
	id     string
	socket *websocket.Conn
	events []object
}

func (s *session) dispatch(name string, data object) {
	event := object{"op": opDispatch, "s": len(s.events) + 1, "t": name, "d": data}
	s.events = append(s.events, event)
	if s.socket != nil {
		_ = s.socket.WriteJSON(event)
	}
}

func (s *session) drop() {
	if s != nil && s.socket != nil {
		_ = s.socket.Close()
		s.socket = nil
	}
}

// WaitConnected waits until the bot is on the gateway and has registered a command.
func (s *Server) WaitConnected(ctx context.Context) error {
	return s.await(ctx, func() bool { return s.connected() && len(s.commands) > 0 })
}

// Connected reports whether the bot is on the gateway.
func (s *Server) Connected() bool {
	defer s.lock()()
	return s.connected()
}

func (s *Server) connected() bool { return s.session != nil && s.session.socket != nil }

// Drop cuts the connection without a word. The bot may resume, and then gets what it missed.
func (s *Server) Drop() {
	defer s.lock()()
	s.session.drop()
}

// EndSession closes the connection with a close code, and lets nobody resume.
func (s *Server) EndSession(code int) {
	defer s.lock()()
	if s.connected() {
		_ = sayClose(s.session.socket, code)
	}
	s.session.drop()
	s.session = nil
}

// Logins counts the sessions that were started and those that were resumed.
func (s *Server) Logins() (identifies, resumes int) {
	defer s.lock()()
	return s.identifies, s.resumes
}

// SpendIdentifies counts n sessions that earlier processes started today.
func (s *Server) SpendIdentifies(n int) {
	defer s.lock()()
	s.identifies += n
}

func (s *Server) showGateway(r *http.Request) (int, any) {
	return http.StatusOK, object{"url": gatewayURL(r), "shards": 1, "session_start_limit": object{
		"total": dailyIdentifies, "remaining": max(dailyIdentifies-s.identifies, 0),
		"reset_after": (4 * time.Hour).Milliseconds(), "max_concurrency": 1,
	}}
}

func gatewayURL(r *http.Request) string {
	if r.TLS != nil {
		return "wss://" + r.Host + gatewayPath
	}
	return "ws://" + r.Host + gatewayPath
}

type frame struct {
	Op   int             `json:"op"`
	Data json.RawMessage `json:"d"`
}

type login struct {
	Token     string `json:"token"`
	SessionID string `json:"session_id"`
	Sequence  int    `json:"seq"`
}

func (s *Server) serveGateway(w http.ResponseWriter, r *http.Request) {
	if query := r.URL.Query(); query.Get("v") != "10" || query.Get("encoding") != "json" || query.Has("compress") {
		http.Error(w, "the stand-in speaks version 10 in plain JSON", http.StatusBadRequest)
		return
	}
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	err = socket.WriteJSON(object{"op": opHello, "d": object{"heartbeat_interval": 41250}})
	for err == nil {
		var received frame
		err = socket.ReadJSON(&received)
		if err == nil {
			err = s.receive(socket, gatewayURL(r), received)
		}
	}
	defer s.lock()()
	if s.session != nil && s.session.socket == socket {
		s.session.socket = nil
		if websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
			s.session = nil
		}
	}
}

func (s *Server) receive(socket *websocket.Conn, address string, received frame) error {
	defer s.lock()()
	var who login
	switch {
	case received.Op == opHeartbeat:
		return socket.WriteJSON(object{"op": opHeartbeatAck})
	case received.Op != opIdentify && received.Op != opResume:
		return sayClose(socket, 4001)
	case json.Unmarshal(received.Data, &who) != nil:
		return sayClose(socket, 4002)
	case who.Token != s.token:
		return sayClose(socket, 4004)
	case received.Op == opIdentify:
		s.identifies++
		s.session.drop()
		s.session = &session{id: s.newID(), socket: socket}
		s.session.dispatch("READY", object{
			"v": 10, "session_id": s.session.id, "resume_gateway_url": address, "guilds": []object{},
			"user": object{"id": applicationID, "username": "autofixd"}, "application": object{"id": applicationID},
		})
	case s.session == nil || s.session.id != who.SessionID:
		return socket.WriteJSON(object{"op": opInvalidSession, "d": false})
	case who.Sequence < 0 || who.Sequence > len(s.session.events):
		return sayClose(socket, 4007)
	default:
		s.resumes++
		s.session.drop()
		s.session.socket = socket
		for _, missed := range s.session.events[who.Sequence:] {
			_ = socket.WriteJSON(missed)
		}
		s.session.dispatch("RESUMED", object{})
	}
	return nil
}

// sayClose sends a close code, and returns it as the error that ends the connection.
func sayClose(socket *websocket.Conn, code int) error {
	_ = socket.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""))
	return &websocket.CloseError{Code: code}
}
