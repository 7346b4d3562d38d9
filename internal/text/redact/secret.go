// Package redact keeps credentials out of everything that autofixd writes or sends.
package redact

import (
	"fmt"
	"io"
)

const placeholder = "[secret]"

// Secret is a credential that cannot be printed, logged or marshalled by
// accident. The value sits in a closure, where fmt cannot reach it even
// through an unexported field.
type Secret struct {
	variable string
	reveal   func() string
}

// NewSecret wraps the value read from an environment variable.
func NewSecret(variable, value string) Secret {
	return Secret{variable: variable, reveal: func() string { return value }}
}

// Reveal returns the value. Call it only to authenticate.
func (s Secret) Reveal() string {
	if s.reveal == nil {
		return ""
	}
	return s.reveal()
}

// Variable names where the secret came from, for messages that say what to correct.
func (s Secret) Variable() string { return s.variable }

// Empty reports whether there is no value.
func (s Secret) Empty() bool { return s.Reveal() == "" }

// Format prints a placeholder under every verb.
func (s Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, placeholder) }

// MarshalText gives the placeholder to JSON and YAML.
func (s Secret) MarshalText() ([]byte, error) { return []byte(placeholder), nil }
