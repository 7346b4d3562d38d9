package redact

import (
	"regexp"
	"strings"
)

// credential is a shape that only a credential has. The pattern's first group
// is the part to hide, so a prefix that tells the kind stays readable.
type credential struct {
	kind    string
	pattern *regexp.Regexp
}

// keyBreak is what parts the lines of a key, in a file or in a string literal.
const keyBreak = `(?:[\s"'+,]|\\+[nr])`

// Each pattern starts with a literal, which makes the search many times faster.
var credentials = []credential{
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:` + keyBreak +
		`|[A-Z][A-Za-z-]+: [\w ,.-]*)*` +
		`([A-Za-z0-9+/]{40,}(?:` + keyBreak + `+[A-Za-z0-9+/=]{16,})*(?:` + keyBreak + `+[A-Za-z0-9+/=]+` +
		keyBreak + `*-)?)`)},
	{"a GitLab token", regexp.MustCompile(`gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-([\w-]{20,}(?:\.\w{2}\.\w{9})?)`)},
	{"a GitHub token", regexp.MustCompile(`gh[pousr]_([A-Za-z0-9]{36,})`)},
	{"a GitHub token", regexp.MustCompile(`github_pat_(\w{50,})`)},
	{"a Sentry token", regexp.MustCompile(`sntry[usai]_([\w+/=]{40,})`)},
	{"an xAI key", regexp.MustCompile(`xai-([A-Za-z0-9]{40,})`)},
	{"a model provider's key", regexp.MustCompile(`sk-(?:ant|proj|svcacct|or)-([\w-]{40,})`)},
	{"a model provider's key", regexp.MustCompile(`sk-([A-Za-z0-9]{40,})`)},
	{"an AWS access key", regexp.MustCompile(`A[KS]IA([A-Z2-7]{16})\b`)},
	{"a Google API key", regexp.MustCompile(`AIza([\w-]{35})`)},
	{"a Stripe key", regexp.MustCompile(`sk_live_([A-Za-z0-9]{20,})`)},
	{"a Stripe key", regexp.MustCompile(`rk_live_([A-Za-z0-9]{20,})`)},
	{"a Slack token", regexp.MustCompile(`xox[abeprs]-(\d[A-Za-z0-9-]{20,})`)},
	{"a Slack webhook", regexp.MustCompile(`hooks\.slack\.com/services/\w+/\w+/(\w{20,})`)},
	{"a Discord webhook", regexp.MustCompile(`discord(?:app)?\.com/api/webhooks/\d+/([\w-]{50,})`)},
	{"an npm token", regexp.MustCompile(`npm_([A-Za-z0-9]{36})\b`)},
	{"a PyPI token", regexp.MustCompile(`pypi-AgE([\w-]{50,})`)},
	{"a SendGrid key", regexp.MustCompile(`SG\.([\w-]{22}\.[\w-]{43})`)},
}

// FindCredential reports the kind of a credential in text, such as "a GitLab
// token". It knows only shapes that little else has, and passes over the
// stand-ins that tests and manuals use.
func FindCredential(text string) (kind string, found bool) {
	for _, credential := range credentials {
		if len(credential.find(text)) > 0 {
			return credential.kind, true
		}
	}
	return "", false
}

func findCredentials(text string) []span {
	var spans []span
	for _, credential := range credentials {
		spans = append(spans, credential.find(text)...)
	}
	return spans
}

func (c credential) find(text string) []span {
	var spans []span
	for _, match := range c.pattern.FindAllStringSubmatchIndex(text, -1) {
		if (text[match[0]] == '-' || startsWord(text, match[0])) && !madeUp(text[match[2]:match[3]]) {
			spans = append(spans, span{match[2], match[3]})
		}
	}
	return spans
}

// madeUp recognises "xxxxxxxx", AWS's "...EXAMPLE" and what mask leaves.
func madeUp(value string) bool {
	const fewestInRandomText = 8
	distinct := map[rune]bool{}
	for _, r := range value {
		if isLetterOrDigit(r) {
			distinct[r] = true
		}
	}
	return len(distinct) < fewestInRandomText || strings.Contains(value, "EXAMPLE")
}
