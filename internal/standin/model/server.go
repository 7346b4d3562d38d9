// Package model stands in for xAI's Responses API, and for two other APIs in the same way. A script decides what the
// model says; the server refuses what the real one refuses, and bills as it does.
package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"autofixd/internal/job"
)

const bodyLimit = 64 << 20

// Script decides the reply to a valid request. It may be called concurrently.
type Script func(Request) Reply

// Sequence gives the nth reply to the nth turn of any conversation, and the
// last one from then on.
func Sequence(replies ...Reply) Script {
	return func(request Request) Reply { return replies[min(request.Turn, len(replies))-1] }
}

// Server serves the API under /v1. Set its fields before the first request.
type Server struct {
	// Forgetful keeps no requests, for long simulations.
	Forgetful bool
	// NoPriceList answers /v1/language-models with 404, as other providers do.
	NoPriceList bool
	// OnCompact may give a compaction a fault. The main script never sees one.
	OnCompact Script

	key    string
	script Script

	mu       sync.Mutex
	requests []Request
	spent    job.Money
}

// New returns a server that accepts only key.
func New(key string, script Script) *Server { return &Server{key: key, script: script} }

// Requests returns the valid requests so far, compactions included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Spent returns what the replies that were sent to their end have cost.
func (s *Server) Spent() job.Money {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spent
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refused := s.serve(w, r); refused != nil {
		writeJSON(w, refused.status, object{"code": "invalid-argument", "error": refused.text})
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) *refusal {
	route := r.Method + " " + r.URL.Path
	other, isOther := dialectOf(route)
	switch key := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); {
	case key == "":
		return &refusal{http.StatusUnauthorized, "No credentials presented."}
	case key != s.key:
		return invalid("Incorrect API key provided. You can obtain an API key from https://console.x.ai.")
	case route == "GET /v1/language-models" && !s.NoPriceList:
		writeJSON(w, http.StatusOK, object{"models": priceList()})
		return nil
	case route != "POST /v1/responses" && route != "POST /v1/responses/compact" && !isOther:
		return &refusal{http.StatusNotFound, "The requested resource was not found."}
	case r.Header.Get("Content-Type") != "application/json":
		return &refusal{http.StatusUnsupportedMediaType, "Expected request with `Content-Type: application/json`"}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyLimit))
	if err != nil {
		return invalid("Cannot read the request: %v", err)
	}
	asResponses := body
	if isOther {
		translated, refused := other.read(body)
		if refused != nil {
			return refused
		}
		asResponses = marshal(translated)
	}
	request, refused := s.parse(asResponses, route == "POST /v1/responses/compact")
	if refused != nil {
		return refused
	}
	request.Body, request.dialect = body, other
	if !s.Forgetful {
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
	}

	var reply Reply
	if !request.Compaction {
		reply = s.script(request)
	} else if s.OnCompact != nil {
		reply = s.OnCompact(request)
	}
	s.answer(w, r, request, reply)
	return nil
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, request Request, reply Reply) {
	if reply.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, reply.body)
		return
	}
	// Ids follow from the request, so that a seeded simulation repeats itself.
	id := fmt.Sprintf("%.8x", sha256.Sum256(request.Body))
	response, cost := s.response(id, request, reply)
	if !reply.cut && !reply.hang && reply.errorEvent == "" {
		s.mu.Lock()
		s.spent += cost
		s.mu.Unlock()
	}
	w.Header().Set("X-Request-Id", id)
	switch {
	case request.dialect.write != nil:
		var turn finishedTurn
		_ = json.Unmarshal(marshal(response), &turn)
		request.dialect.write(w, request.Stream, turn)
	case request.Stream:
		writeStream(w, response, reply)
	case reply.errorEvent != "":
		writeJSON(w, http.StatusInternalServerError, object{"code": "internal", "error": reply.errorEvent})
	case reply.cut:
		whole := marshal(response)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", fmt.Sprint(len(whole)))
		_, _ = w.Write(whole[:len(whole)/2])
	case !reply.hang:
		writeJSON(w, http.StatusOK, response)
	}
	if reply.hang {
		<-r.Context().Done()
	}
}

type refusal struct {
	status int
	text   string
}

func invalid(format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

func malformed(format string, args ...any) *refusal {
	return &refusal{
		http.StatusUnprocessableEntity, "Failed to deserialize the JSON body: " + fmt.Sprintf(format, args...),
	}
}

// object is JSON on its way out.
type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, value object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(marshal(value))
}

// marshal panics on a value that JSON cannot hold, which is a bug in a script.
func marshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
