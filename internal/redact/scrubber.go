package redact

import (
	"encoding/base64"
	"net/url"
	"path"
	"slices"
	"strings"
)

// shortestSecret is the length below which a value is a stand-in, such as the
// "none" given to a local model. Hiding it would wreck ordinary text.
const shortestSecret = 8

// Scrubber knows the daemon's own secrets in the forms that they travel in.
// A nil Scrubber knows none.
type Scrubber struct {
	forms []Secret
}

// NewScrubber returns a Scrubber for secrets.
func NewScrubber(secrets ...Secret) *Scrubber {
	scrubber := &Scrubber{}
	for _, secret := range secrets {
		if len(secret.Reveal()) < shortestSecret {
			continue
		}
		for _, form := range formsOf(secret.Reveal()) {
			scrubber.forms = append(scrubber.forms, NewSecret(secret.Variable(), form))
		}
	}
	return scrubber
}

var inJSON = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func formsOf(value string) []string {
	forms := []string{value, url.QueryEscape(value), url.PathEscape(value), url.User(value).String(), inJSON.Replace(value)}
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
	var spans []span
	for _, form := range s.forms {
		spans = append(spans, occurrences(text, form.Reveal())...)
	}
	return spans
}
