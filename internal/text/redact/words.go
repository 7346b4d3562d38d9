package redact

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// leftOut is what an SDK or a printer puts in a value's place.
const leftOut = `\[(?i:filtered|secret|redacted|object|array|object object|undefined|email|ip)\]`

var harmlessValue = regexp.MustCompile(`^(?:(?i:|null|nil|<nil>|none|undefined|nan|true|false|0|optional\.empty|` +
	leftOut + `)|FILTERED|YES|NO|` +
	`\$[A-Z_]+|\$\d|\$?\{+[\w. ]*\}+|%[sqvdw]|0x[0-9a-f]{1,12}|\(\*[\w.]+\)\(\w+\)|` +
	`<(?:class|function|module) .*>|<[\w.]+ object at 0x[0-9a-f]+>|\w+ object \(\w+\)|` +
	`(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?|)(?::\d+)?)$`)

// harmless values say nothing about anyone, and that one is missing is often the bug.
func harmless(value string) bool { return harmlessValue.MatchString(value) }

// longestMessage is the most that a validator says about one field.
const longestMessage = 300

const (
	// faultWords are an error's in any case.
	faultWords = `required|invalid|missing|(?:un)?expected|incorrect|expired|failed|failure|unknown|denied|refused|` +
		`timeout|mismatch|malformed|unauthori[sz]ed|forbidden|unavailable|exceeded|cancell?ed|empty|taken|duplicate|` +
		`insufficient|declined|rejected|locked|blocked|unique|unsupported|revoked|disabled|eof|[\w.]*(?:error|` +
		`exception)`
	// grammarWords are an error's only in lower case: Blank and Must are surnames.
	grammarWords = `not|is|are|was|has|does|must|should|cannot|\w+n't|too|valid|blank|already|least|wrong|` +
		`length|characters`
)

var (
	errorWord = regexp.MustCompile(`^(?:(?i:` + faultWords + `)|` + grammarWords + `|Not|Too|Bad|E[A-Z]{7,})$`)
	// opener is a word with which messages begin, and names and passphrases seldom do.
	opener = regexp.MustCompile(`^(?i:` + faultWords + `|` + grammarWords + `|this|the|that|an?|your|please|` +
		`enter|ensure|` +
		`no|may|min|max|field|value|string|input|size|passwords?|token|e-?mail|phone|address|name|user|it)$`)
	// instruction begins a message whatever its case, if a word in lower case follows.
	instruction = regexp.MustCompile(`^(?i:` + grammarWords + `|please|enter|ensure|select|choose|provide) [a-z]`)
	houseNumber = regexp.MustCompile(`^\d+\w? \p{Lu}\p{Ll}+ (?:St|Rd|Ave|Street|Road)\b|\p{Lu}\pL+ \d+\.$`)
	errorCode   = regexp.MustCompile(`^:?(?:[a-z_]+|[A-Z_]+)$`)
)

// isMessage tells what an error says about a field from the field's value.
func isMessage(text string, meaning meaning) bool {
	if len(text) > longestMessage || (meaning == personal && houseNumber.MatchString(text)) {
		return false
	}
	if instruction.MatchString(text) {
		return true
	}
	if errorCode.MatchString(text) {
		text = strings.ReplaceAll(text, "_", " ")
	}
	words, lower := strings.Fields(text), 0
	for i, word := range words {
		word = strings.TrimFunc(word, unicode.IsPunct)
		if i == 0 && meaning == password && !opener.MatchString(word) {
			return false
		}
		if errorWord.MatchString(word) {
			return true
		}
		if first, _ := utf8.DecodeRuneInString(word); unicode.IsLower(first) {
			lower++
		}
	}
	// A sentence in any language.
	return strings.HasSuffix(text, "。") ||
		(lower >= 2 && len(words) >= 3 && strings.HasSuffix(text, ".") && unicode.IsUpper([]rune(text)[0]))
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func countDigits(text string) int { return len(digitsOf([]rune(text))) }

var (
	version = regexp.MustCompile(`^(?:(?:[\^~v]|[<>~]=? ?>? ?)\d+(?:\.[\dx*]+)+(?:[ ,|]+[<>^~= ]+[\d.]+)*|` +
		`\d\d?(?:\.(?:0|[1-9]\d?|x)){1,2})(?:-[a-z]+[.\d]*)?$`)
	// term is a standard's name, or a state.
	term = regexp.MustCompile(
		`^(?i:base64|sha-?\d{1,3}|oauth2?|x509|[ehr]s256|aes-?\d{3}|utf-?8|pkcs\d|basic|bearer|active)$`)
	// nobody is a shared account, a type, a server or a constant.
	nobody = regexp.MustCompile(`^(?:(?i:` + sharedAccounts + `|` + typeNames + `)|` +
		`[a-z][\w.-]*:\d{2,5}|[A-Z]+(?:_[A-Z]+)+)$`)
	exampleAddress = regexp.MustCompile(`(?i)^[^\s@]+@(?:\S+\.)?example\.(?:com|org|net)$`)
	fieldName      = regexp.MustCompile(`^[A-Za-z][A-Za-z_]{1,30}$`)
)

const (
	sharedAccounts = `admin|root|user|guest|anonymous(?:user)?|test|system|default|unknown|postgres`
	typeNames      = `str|string|int|bytes|text|any|number|boolean`
)

// tellsNothing is true of a value that is no one's, although its name suggests so.
func tellsNothing(value string, meaning meaning) bool {
	switch {
	case harmless(value), exampleAddress.MatchString(value):
		return true
	case meaning == password:
		return false
	case meaning != birth && version.MatchString(value), term.MatchString(value):
		return true
	case meaning.isSecret() && meaning != cookies:
		return false
	}
	return nobody.MatchString(value) || (fieldName.MatchString(value) && meaningOf(value) > person)
}
