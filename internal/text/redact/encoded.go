package redact

import (
	"regexp"
	"strconv"
)

// mostEncodings reaches into an address that is a parameter of another, such as
// the page to return to after a login.
const mostEncodings = 2

var encodedASCII = regexp.MustCompile(`%[2-7][0-9A-Fa-f]`)

// findEncoded searches text as it is, and again with each layer of URL encoding taken off.
func findEncoded(text string, layers int) []span {
	spans := findPlain(text)
	if layers == 0 || !encodedASCII.MatchString(text) {
		return spans
	}
	decoded, origins := decodeASCII(text)
	for _, found := range findEncoded(decoded, layers-1) {
		spans = append(spans, span{origins[found.start], origins[found.end]})
	}
	return spans
}

// decodeASCII also returns where in text each byte of the result, and its end, came from.
func decodeASCII(text string) (string, []int) {
	decoded, origins := make([]byte, 0, len(text)), make([]int, 0, len(text)+1)
	for i := 0; i < len(text); i++ {
		origins = append(origins, i)
		character := text[i]
		if character == '%' && encodedASCII.MatchString(text[i:min(i+3, len(text))]) {
			code, _ := strconv.ParseUint(text[i+1:i+3], 16, 8)
			character, i = byte(code), i+2
		}
		decoded = append(decoded, character)
	}
	return string(decoded), append(origins, len(text))
}
