package redact

import (
	"strings"

	"autofixd/internal/text/clip"
)

// Text masks the personal data and credentials in text, and keeps their shape.
func Text(text string) string { return maskFound(text, findAll) }

func findAll(text string) []span { return findEncoded(text, mostEncodings) }

func findPlain(text string) []span {
	var spans []span
	for _, find := range []func(string) []span{
		findCredentials, findTokens, findNamed, findPhrased, findRows, findContacts, findIPv4, findIPv6, findCards,
		findIBANs,
	} {
		spans = append(spans, find(text)...)
	}
	return spans
}

// maskFound repeats until nothing changes. A mask can alter what a rule sees
// around a neighbour, and text that is redacted twice must not change again.
func maskFound(text string, find func(string) []span) string {
	const mostRounds = 5
	for range mostRounds {
		masked := replace(text, find(text), mask)
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

// margin is how far past each cut Middle looks. A value that a cut splits is
// masked as a whole unless it is longer than this, which no key or token is.
const margin = 32 << 10

// Middle is clip.Middle of text without the daemon's secrets, personal data and
// credentials. Masking is slow, so what will be left out anyway is not masked.
func (s *Scrubber) Middle(text string, limit int) string {
	return clip.Middle(s.Ends(text, limit), limit)
}

// Ends is Middle before the cut, for a caller that cuts to limit and to less.
func (s *Scrubber) Ends(text string, limit int) string {
	text = s.Hide(text)
	end := limit/2 + margin
	if len(text) <= 2*end {
		return Text(text)
	}
	// The blanks keep the count of what is left out true.
	return Text(text[:end]) + strings.Repeat(" ", len(text)-2*end) + Text(text[len(text)-end:])
}
