package redact

import (
	"strings"

	"autofixd/internal/clip"
)

// margin is how far past each cut Middle looks. A value that a cut splits is
// masked as a whole unless it is longer than this, which no key or token is.
const margin = 32 << 10

// Middle is clip.Middle of text without the daemon's secrets, personal data and
// credentials. Masking is slow, so what will be left out anyway is not masked.
func (s *Scrubber) Middle(text string, limit int) string {
	text = s.Hide(text)
	end := limit/2 + margin
	if len(text) <= 2*end {
		return clip.Middle(Text(text), limit)
	}
	// The blanks keep the count of what is left out true.
	return clip.Middle(Text(text[:end])+strings.Repeat(" ", len(text)-2*end)+Text(text[len(text)-end:]), limit)
}
