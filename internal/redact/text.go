package redact

// Text masks the personal data and credentials in text, and keeps their shape.
func Text(text string) string { return maskFound(text, findAll) }

func findAll(text string) []span { return findEncoded(text, mostEncodings) }

func findPlain(text string) []span {
	var spans []span
	for _, find := range []func(string) []span{findCredentials, findTokens, findNamed, findPhrased, findEmails, findIPv4, findIPv6, findCards} {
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
