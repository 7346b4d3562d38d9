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

var credentials = []credential{
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[nr]|["'+,]|(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.-]*)*([A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=]|(?:\s|\\+[nr])+[A-Za-z0-9+/=]{16})*(?:(?:\s|\\+[nr])+[A-Za-z0-9+/=]+(?:\s|\\+[nr])*-)?)`)},
	{"a GitLab token", regexp.MustCompile(`\bgl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-([\w-]{20,}(?:\.\w{2}\.\w{9})?)`)},
	{"a GitHub token", regexp.MustCompile(`\bgh[pousr]_([A-Za-z0-9]{36,})`)},
	{"a GitHub token", regexp.MustCompile(`\bgithub_pat_(\w{50,})`)},
	{"a Sentry token", regexp.MustCompile(`\bsntry[usai]_([\w+/=]{40,})`)},
	{"an xAI key", regexp.MustCompile(`\bxai-([A-Za-z0-9]{40,})`)},
	{"a model provider's key", regexp.MustCompile(`\bsk-(?:ant|proj|svcacct|or)-([\w-]{40,})`)},
	{"a model provider's key", regexp.MustCompile(`\bsk-([A-Za-z0-9]{40,})`)},
	{"an AWS access key", regexp.MustCompile(`\bA[KS]IA([A-Z2-7]{16})\b`)},
	{"a Google API key", regexp.MustCompile(`\bAIza([\w-]{35})`)},
	{"a Stripe key", regexp.MustCompile(`\b[sr]k_live_([A-Za-z0-9]{20,})`)},
	{"a Slack token", regexp.MustCompile(`\bxox[abeprs]-(\d[A-Za-z0-9-]{20,})`)},
	{"a Slack webhook", regexp.MustCompile(`hooks\.slack\.com/services/\w+/\w+/(\w{20,})`)},
	{"a Discord webhook", regexp.MustCompile(`discord(?:app)?\.com/api/webhooks/\d+/([\w-]{50,})`)},
	{"an npm token", regexp.MustCompile(`\bnpm_([A-Za-z0-9]{36})\b`)},
	{"a PyPI token", regexp.MustCompile(`\bpypi-AgE([\w-]{50,})`)},
	{"a SendGrid key", regexp.MustCompile(`\bSG\.([\w-]{22}\.[\w-]{43})`)},
}

// FindCredential reports the kind of the first credential in text, such as "a
// GitLab token". It knows only shapes that little else has, and passes over
// the stand-ins that tests and manuals use.
func FindCredential(text string) (kind string, found bool) {
	for _, credential := range credentials {
		for _, match := range credential.pattern.FindAllStringSubmatch(text, -1) {
			if !madeUp(match[1]) {
				return credential.kind, true
			}
		}
	}
	return "", false
}

// madeUp recognises "xxxxxxxx" and AWS's "...EXAMPLE", and what Text has masked.
func madeUp(value string) bool {
	const fewestInRandomText = 7
	distinct := map[rune]bool{}
	for _, r := range value {
		distinct[r] = true
	}
	return len(distinct) < fewestInRandomText || strings.Contains(strings.ToUpper(value), "EXAMPLE")
}
