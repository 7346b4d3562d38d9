// Package relay is an outside agent's only way to its model. It holds the key,
// passes the model's own routes to one server, and counts every call against the
// budgets and the limit of turns.
package relay

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/redact"
)

const requestLimit = 32 << 20

// ErrTurns stops a round whose agent asks for a call past the limit of turns.
var ErrTurns = errors.New("the limit of turns is reached")

// Relay serves one conversation, and only while a round of it is open.
type Relay struct {
	// Only is the one model that calls may name, or empty for any.
	Only string

	model *llm.Client
	// pass is what the agent shows in place of the key. Without a sandbox, the
	// relay's loopback is everyone's.
	pass      redact.Secret
	mostTurns int

	round atomic.Pointer[round]
	// reported is what the agent says that it has spent.
	reported atomic.Int64

	// calling lets one call through at a time, so that no more than one can pass
	// a cap. It guards the fields below, and the ledgers.
	calling sync.Mutex
	turns   int
	// charged is what the calls have been counted at. reportsCount is set once one was Anthropic's.
	charged      job.Money
	reportsCount bool
}

// round is the time from a prompt to its answer.
type round struct {
	ctx  context.Context
	stop context.CancelCauseFunc
	// refusal is the server's answer to the latest call, if it refused that.
	refusal error
	// unanswered is how long the call had waited that the round's end cut off.
	unanswered time.Duration
}

// New returns a relay to model. A limit of zero turns is no limit.
func New(model *llm.Client, pass redact.Secret, mostTurns int) *Relay {
	return &Relay{model: model, pass: pass, mostTurns: mostTurns}
}

// Tally is where a conversation stands after a round.
type Tally struct {
	// Turns counts the answered calls of all rounds.
	Turns int
	// Refusal is why the server refused the round's last call, if it did.
	Refusal error
	// Unanswered is how long the call had waited that the round's end cut off.
	Unanswered time.Duration
}

// Begin opens a round, whose calls are made under ctx and its budgets. The relay
// calls stop when no further call can be served. end waits for a call under way.
func (r *Relay) Begin(ctx context.Context, stop context.CancelCauseFunc) (end func() (Tally, error)) {
	ctx, cancel := context.WithCancel(ctx)
	open := &round{ctx: ctx, stop: stop}
	r.round.Store(open)
	return func() (Tally, error) {
		cancel()
		r.calling.Lock()
		defer r.calling.Unlock()
		err := r.chargeReported(ctx)
		return Tally{Turns: r.turns, Refusal: open.refusal, Unanswered: open.unanswered}, err
	}
}

// Report takes what the agent says that it has spent in all. Anthropic's prices may be
// known here only roughly, so what an agent reports beyond the count of its calls is charged too.
func (r *Relay) Report(total job.Money) { r.reported.Store(int64(total)) }

func (r *Relay) chargeReported(ctx context.Context) error {
	due := job.Money(r.reported.Load()) - r.charged
	if !r.reportsCount || due <= 0 {
		return nil
	}
	r.charged += due
	return r.model.ChargeReported(ctx, due)
}

func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	route, known := findRoute(request)
	open := r.round.Load()
	switch {
	case !known:
		refuse(w, http.StatusNotFound, "autofixd passes on only calls of the model")
		return
	case !r.admits(request.Header):
		refuse(w, http.StatusUnauthorized, "use the key that autofixd gave the agent")
		return
	case open == nil:
		refuse(w, http.StatusBadRequest, noRound)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, requestLimit))
	if err == nil {
		body, err = route.prepare(body, r.Only)
	}

	r.calling.Lock()
	defer r.calling.Unlock()
	switch {
	case open.ctx.Err() != nil || request.Context().Err() != nil:
		refuse(w, http.StatusBadRequest, noRound)
	case err != nil:
		open.refusal = fmt.Errorf("autofixd refused a call of the model: %w", err)
		progress.Recordf(open.ctx, progress.Warning, "%v", open.refusal)
		refuse(w, http.StatusBadRequest, open.refusal.Error())
	default:
		r.forward(open, route, w, passedHeaders(request.Header), body)
	}
}

const noRound = "autofixd serves no call now"

func (r *Relay) admits(header http.Header) bool {
	shown := cmp.Or(header.Get("X-Api-Key"), strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	return subtle.ConstantTimeCompare([]byte(shown), []byte(r.pass.Reveal())) == 1
}

// forward does not go by the request's context: a call that the agent walks away
// from is billed all the same, so it is read to its end.
func (r *Relay) forward(open *round, route route, w http.ResponseWriter, header http.Header, body []byte) {
	ctx, answered, asked := open.ctx, false, time.Now()
	err := r.chargeReported(ctx)
	if err == nil && r.mostTurns > 0 && r.turns >= r.mostTurns {
		err = ErrTurns
	}
	if err == nil {
		err = r.model.Forward(ctx, route.path, header, body, func(reply *http.Response) error {
			answered = true
			return r.count(ctx, route, r.deliver(ctx, w, reply), len(body))
		})
	}
	if ctx.Err() != nil {
		open.unanswered = time.Since(asked)
	}
	open.refusal = nil
	if err == nil {
		return
	}
	// An agent can do something about a fault in its request, such as a full
	// context. Any other has been tried again already, or would only come again.
	if problem, ok := errors.AsType[*job.Problem](err); ok && problem.Kind == job.Lasting && !answered {
		open.refusal = err
	} else if ctx.Err() == nil {
		open.stop(err)
	}
	if !answered {
		refuse(w, http.StatusBadRequest, err.Error())
	}
}

func (r *Relay) count(ctx context.Context, route route, final []byte, requestBytes int) error {
	if route.free {
		return nil
	}
	cost, err := r.model.Count(ctx, final, requestBytes)
	r.turns, r.charged, r.reportsCount = r.turns+1, r.charged+cost, r.reportsCount || route.path == messagesPath
	return err
}

// refuse answers in a shape that the clients of all three APIs read.
func refuse(w http.ResponseWriter, status int, message string) {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{"invalid_request_error", message}})
}
