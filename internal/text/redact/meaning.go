package redact

import (
	"regexp"
	"strings"
)

// meaning is what a name says about its value.
type meaning int

const (
	ordinary meaning = iota
	// person is personal if it is a single value, and makes the name and id inside it so.
	person
	// personal values are words: names and places.
	personal
	mailbox
	birth
	phone
	// numbered values are groups of digits: a postcode, a card's number.
	numbered
	secret
	password
	authorization
	cookies
)

// isSecret is true of values that may look like anything.
func (m meaning) isSecret() bool { return m >= secret }

const people = `user|customer|contact|recipient|patient|profile|billing|shipping|person|employee|guest|buyer|` +
	`passenger|student|applicant|subscriber|payer|payee|holder`

// roles are people only where they have a name or fields of their own.
const roles = `member|author|owner|sender`

// meanings match the end of a name in snake case, so token_count is ordinary. The first match counts.
var meanings = []struct {
	meaning meaning
	name    *regexp.Regexp
}{
	{ordinary, ending(`(?:server|host|bind|listen|memory|peer|local|base|instruction)_address|` +
		`(?:runtime|os|browser|culture|gpu|sdk)_(?:[a-z]+_)?name|(?:is|ua)_mobile`)},
	{cookies, ending(`cookies?`)},
	{authorization, ending(`authorization|auth_header`)},
	{password, ending(`(?:[a-z\d]*(?:pass_?word|passwd|pass_?phrase|passcode|_pass)|pwd)` +
		`(?:_?(?:\d|hash|digest|confirm|confirmation))?`)},
	{secret, ending(`[a-z\d]*(?:secrets?|token|secret_key_base|credentials?|sess(?:ion)?_?id|` +
		`(?:api|access|private|secret|signing|encryption|license|session|subscription)_?keys?)|` +
		`auth|session|sid|jwt|csrf|xsrf|signature`)},
	{numbered, ending(`otp|pin|cvv|cvc|ssn|iban|credit_?card|zip|(?:zip|post|postal)_?code|passport|(?:tax|` +
		`national)_?id|latitude|longitude|lat|lng|lon|` +
		`(?:card|cc|account|passport|social_security|personal|license)_?(?:number|num|no)`)},
	{phone, ending(`(?:(?:tele|cell)?phone|mobile|tel|fax|msisdn)(?:_?(?:number|num|no|\d))?`)},
	{birth, ending(`birth_?(?:day|date)|date_?of_?birth|dob|born(?:_on|_at)?`)},
	{mailbox, ending(`e_?mail(?:_?address)?`)},
	{personal, ending(`(?:first|last|full|sur|given|family|middle|maiden|legal|real|display|nick|` + people + `|` +
		roles + `)_?name|line_?[12]|(?:ship|bill)_?to|` +
		`cardholder(?:_name)?|(?:address|street)(?:_?line)?_?\d?|street_name|city`)},
	{person, ending(people)},
}

func ending(names string) *regexp.Regexp { return regexp.MustCompile(`(?:^|_)(?:` + names + `)$`) }

var (
	wordBreak = regexp.MustCompile(`([a-z\d])([A-Z])|[^A-Za-z\d]+`)
	// stems let most names skip the patterns above.
	stems = strings.Split(people+"|cookie|auth|pass|pwd|secret|token|key|cred|sess|sid|jwt|otp|pin|srf|signature|"+
		"cv|ssn|iban|card|cc|num|no|zip|tax|national|mail|phone|mobile|tel|fax|msisdn|name|address|street|city|"+
		"line|ship|bill|code|birth|dob|born|lat|lon|lng", "|")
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

var role = ending(roles)

// meaningOfGroup is what a name such as "phones" or "author" says of a list or a map, and not of a count or a word.
func meaningOfGroup(name string) meaning {
	one := strings.TrimSuffix(name, "s")
	if strings.HasSuffix(one, "sse") {
		one = strings.TrimSuffix(one, "e")
	}
	if role.MatchString(strings.ToLower(one)) {
		return person
	}
	if meaning := meaningOf(one); meaning < numbered { // "tokens" are as often a parser's or a model's
		return meaning
	}
	return ordinary
}

// meaningInside finds a meaning anywhere in a name such as "users_phone_key".
func meaningInside(name string) meaning {
	found, words := ordinary, strings.Split(snakeCase(name), "_")
	for i := range words {
		part := strings.Join(words[max(i-2, 0):i+1], "_")
		found = max(found, meaningOf(part), meaningOfGroup(part))
	}
	return found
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
