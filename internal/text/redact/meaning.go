package redact

import (
	"regexp"
	"strings"
)

// meaning is what a name says about its value.
type meaning int

const (
	ordinary meaning = iota
	// personal values are masked only where they are plainly data, not prose.
	personal
	// person is personal if it is a single value, and makes the name and id inside it so.
	person
	secret
	password
	authorization
	cookies
)

// meanings match the end of a name in snake case, so token_count is ordinary.
var meanings = []struct {
	meaning meaning
	name    *regexp.Regexp
}{
	{cookies, regexp.MustCompile(`(?:^|_)cookies?$`)},
	{authorization, regexp.MustCompile(`(?:^|_)(?:authorization|auth_header)$`)},
	{
		password, regexp.MustCompile(
			`(?:pass_?word|passwd|pass_?phrase|passcode|_pass|(?:^|_)pwd)(?:_?(?:\d|hash|digest|confirm|confirmation))?$`),
	},
	{secret, regexp.MustCompile(
		`(?:secrets?|token|(?:api|access|private|secret|signing|encryption|license|session|subscription)_?keys?|secret_key_base|credentials?|sess(?:ion)?_?id|` +
			`(?:^|_)(?:auth|session|sid|jwt|otp|pin|csrf|xsrf|signature|cvv|cvc|ssn|iban|(?:card|cc|account)_?(?:number|num|no)|credit_?card))$`)},
	{personal, regexp.MustCompile(
		`(?:^|_)(?:e_?mail|(?:tele)?phone(?:_?number)?|(?:first|last|full|sur|given|family|middle|display|nick|user|customer)_?name|` +
			`address(?:_?line)?_?\d?|street|city|(?:zip|post|postal)_?code|birth_?(?:day|date)|date_of_birth|dob|passport(?:_number)?)$`)},
	{person, regexp.MustCompile(`(?:^|_)(?:user|customer|contact|recipient|patient|profile|billing|shipping)$`)},
}

var (
	wordBreak = regexp.MustCompile(`([a-z\d])([A-Z])|[^A-Za-z\d]+`)
	// stems let most names skip the patterns above.
	stems = strings.Fields(
		"cookie auth pass pwd secret token key cred sess sid jwt otp pin srf signature cv ssn iban card cc account " +
			"mail phone name address street city code birth dob user customer contact recipient patient profile " +
			"billing shipping")
)

func meaningOf(name string) meaning {
	lower := strings.ToLower(name)
	for _, stem := range stems {
		if strings.Contains(lower, stem) {
			return lookUp(snakeCase(name))
		}
	}
	return ordinary
}

func snakeCase(name string) string {
	return strings.Trim(strings.ToLower(wordBreak.ReplaceAllString(name, "${1}_${2}")), "_")
}

func lookUp(name string) meaning {
	for _, entry := range meanings {
		if entry.name.MatchString(name) {
			return entry.meaning
		}
	}
	return ordinary
}

var harmlessValue = regexp.MustCompile(
	`^(?:(?i:|null|nil|<nil>|none|undefined|nan|true|false|0|\[(?:filtered|secret|redacted|object|array|object object|undefined|email|ip)\])` +
		`|\$[A-Z_]+|\$\d|\$?\{+[\w. ]*\}+|%[sqvdw]|0x[0-9a-f]{1,12}|<(?:class|function|module) .*>|<[\w.]+ object at 0x[0-9a-f]+>` +
		`|(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?|)(?::\d+)?)$`)

// harmless values say nothing about anyone, and that one is missing is often the bug.
func harmless(value string) bool { return harmlessValue.MatchString(value) }
