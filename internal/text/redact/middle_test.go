package redact_test

import (
	"strings"
	"testing"

	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

func TestMiddleMasksValuesThatItsCutsSplit(t *testing.T) {
	const limit = 8000
	scrubber := redact.NewScrubber(redact.NewSecret("TOKEN", "hunter2hunter2"))
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(noise(64)+"\n", 50) + "-----END PRIVATE KEY-----"
	for _, value := range []string{key, "glpat-" + noise(20), "customer@mail.de", "hunter2hunter2"} {
		for _, middle := range []int{100, 70_000} {
			outer := strings.Repeat(".", limit/2-len(value)/2) + "\n"
			text := outer + value + strings.Repeat("\n", middle) + value + "\n" + outer
			got := scrubber.Middle(text, limit)
			if got != clip.Middle(redact.Text(scrubber.Hide(text)), limit) || got == clip.Middle(text, limit) {
				t.Errorf("%.30q around %d bytes became %q", value, middle, strings.Trim(got, "."))
			}
		}
	}
}
