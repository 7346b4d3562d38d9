package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"autofixd/internal/job"
	"autofixd/internal/state"
)

const bodyLimit = 256 << 10

// refusal is an error that is the request's fault, in words for the page to show.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// answer makes a handler of a function whose value is sent as JSON.
func (s Site) answer(find func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, bodyLimit)
		value, err := find(r)
		if err != nil {
			s.fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, s.encode(value))
	}
}

// encode writes one line of JSON without the daemon's secrets.
func (s Site) encode(value any) string {
	line, _ := s.Scrubber.JSON(value, "") // the views hold nothing that JSON cannot
	return line
}

func (s Site) fail(w http.ResponseWriter, err error) {
	refused, ok := errors.AsType[refusal](err)
	switch {
	case ok:
	case errors.Is(err, state.ErrLocked):
		refused = refusal{http.StatusConflict, "A run is going already. Wait for it to end, or stop it."}
	case job.KindOf(err) == job.Misconfigured:
		refused = refusal{http.StatusBadRequest, err.Error()}
	default:
		refused = refusal{http.StatusInternalServerError, err.Error()}
	}
	http.Error(w, s.Scrubber.Hide(refused.text), refused.status)
}

func decode[T any](r *http.Request) (body T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return body, refusal{http.StatusBadRequest, fmt.Sprintf(
			"That is more than the %d KB that autofixd takes at once. Shorten the description.", bodyLimit>>10)}
	}
	if err != nil {
		return body, refusal{http.StatusBadRequest, "The request cannot be read: " + err.Error()}
	}
	return body, nil
}
