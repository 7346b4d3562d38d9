package config

import (
	"net/url"
	"regexp"
	"strings"

	"autofixd/internal/text/redact"
)

var (
	commentLine = regexp.MustCompile(`(?m)^\s*[#;].*$`)
	plainWord   = regexp.MustCompile(`^[A-Za-z_-]{1,15}$`)
	// signIn is the user and password in an address, or a token in their place.
	signIn = regexp.MustCompile(`://([^/\s"']+)@`)
	// labelled finds a value by its key in INI, YAML, TOML, JSON, XML, NuGet's config and .netrc.
	labelled = regexp.MustCompile(`(?i)(?:(?:token|password|passphrase|secret|auth|authident|[_-]key)` +
		`["']?[ \t]*(?:[=:>]|value=)|password\s)[ \t]*["']?([^\s"'<]+)`)
	// random is a word that is long enough for a token, and no address.
	random = regexp.MustCompile(`^\w[\w+/=:~-]{19,}$`)
)

// secretsIn returns a value or a file's text, and each credential in it, since
// a tool copies or prints a token without the line around it.
func secretsIn(source, text string) []redact.Secret {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	secrets := append(signInsIn(source, text), redact.NewSecret(source, text))
	text = commentLine.ReplaceAllString(text, "")
	for _, match := range labelled.FindAllStringSubmatch(text, -1) {
		if !reference.MatchString(match[1]) {
			secrets = append(secrets, redact.NewSecret(source, match[1]))
		}
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'<>,", r) }) {
		if random.MatchString(word) && strings.ContainsAny(word, "0123456789") {
			secrets = append(secrets, redact.NewSecret(source, word))
		}
	}
	return secrets
}

// signInsIn returns the passwords in text's addresses. Each comes with its user
// too, which hides one that is too short to be looked for alone.
func signInsIn(source, text string) []redact.Secret {
	var secrets []redact.Secret
	for _, match := range signIn.FindAllStringSubmatch(text, -1) {
		plain, _ := url.PathUnescape(match[1])
		for _, both := range []string{match[1], plain} {
			_, password, paired := strings.Cut(both, ":")
			if paired && !reference.MatchString(password) {
				secrets = append(secrets, redact.NewSecret(source, both), redact.NewSecret(source, password))
			} else if random.MatchString(both) {
				secrets = append(secrets, redact.NewSecret(source, both))
			}
		}
	}
	return secrets
}
