package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
)

// shortestSecret is the length below which a value is a stand-in, such as the
// "none" given to a local model. Hiding it would wreck ordinary text.
const shortestSecret = 8

// Placeholder reports whether the value is too short to be hidden.
func (s Secret) Placeholder() bool { return len(s.Reveal()) < shortestSecret }

// Scrubber knows the daemon's own secrets in the forms that they travel in.
// A nil Scrubber knows none.
type Scrubber struct {
	mu    sync.RWMutex
	forms []Secret
}

// NewScrubber returns a Scrubber for secrets.
func NewScrubber(secrets ...Secret) *Scrubber {
	scrubber := &Scrubber{}
	for _, secret := range secrets {
		scrubber.Learn(secret)
	}
	return scrubber
}

// Learn adds a secret that was read while the Scrubber was in use.
func (s *Scrubber) Learn(secret Secret) {
	if secret.Placeholder() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, form := range formsOf(secret.Reveal()) {
		if !slices.ContainsFunc(s.forms, func(known Secret) bool { return known.Reveal() == form }) {
			s.forms = append(s.forms, NewSecret(secret.Variable(), form))
		}
	}
}

var inJSON = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func formsOf(value string) []string {
	forms := []string{
		value, url.QueryEscape(value), url.PathEscape(value), url.User(value).String(), inJSON.Replace(value),
	}
	// Inside longer text, as in Basic auth, base64 spells a value in one of
	// three ways. The characters that it shares with its neighbours are left off.
	for shift := range 3 {
		shifted := []byte(strings.Repeat(" ", shift) + value)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			forms = append(forms, encoding.EncodeToString(shifted)[(shift*8+5)/6:len(shifted)*8/6])
		}
	}
	// A webhook's token and a DSN's key also appear without the rest of their URL.
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		for _, part := range []string{path.Base(address.Path), address.User.Username()} {
			if len(part) >= 20 {
				forms = append(forms, part)
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// Hide replaces each secret in text with a placeholder.
func (s *Scrubber) Hide(text string) string {
	return replace(text, s.find(text), func(string) string { return placeholder })
}

// Holds reports whether text has a secret in it.
func (s *Scrubber) Holds(text string) bool { return len(s.find(text)) > 0 }

func (s *Scrubber) find(text string) []span {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var spans []span
	for _, form := range s.forms {
		spans = append(spans, occurrences(text, form.Reveal())...)
	}
	return spans
}

// JSON encodes value, with a newline after it, and hides the secrets in it. An
// empty indent gives one line.
func (s *Scrubber) JSON(value any, indent string) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	// A secret with an escaped ampersand would not be found.
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return s.Hide(text.String()), err
}
