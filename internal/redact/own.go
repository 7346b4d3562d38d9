package redact

import (
	"encoding/json"
	"strings"

	"autofixd/internal/job"
)

// Error is the function Error, and also hides the daemon's own secrets in every
// field: a team may use one token in autofixd and in the program that it watches.
func (s *Scrubber) Error(failure job.Error) job.Error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	var hidden job.Error
	if encoder.Encode(failure) == nil && s.Holds(text.String()) && json.Unmarshal([]byte(s.Hide(text.String())), &hidden) == nil {
		failure = hidden
	}
	return Error(failure)
}
