package forge

import (
	"cmp"
	"strings"
	"unicode"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

// Settings name one repository and how to reach it.
type Settings struct {
	// Repo is the repository's HTTP address, with or without ".git".
	Repo string
	// APIURL is the server's address, with or without the API's path. It is
	// needed when that does not follow from Repo.
	APIURL string
	Token  redact.Secret
	// Retry is the source of every pause.
	Retry remote.Policy
	// ReadOnly makes ListOwn ask only for what a dry run needs.
	ReadOnly bool
	// NoIssues means that the project wants none, so the token need not be able to open one.
	NoIssues bool
	// Reviewers are user names. Labels go on all that is opened, beside Label.
	Reviewers, Labels []string
}

// AddressSetting is the config key that the server's address came from.
func (s Settings) AddressSetting() string {
	if s.APIURL != "" {
		return "forge_url"
	}
	return "repo"
}

// TokenName is how a message names the token for service.
func (s Settings) TokenName(service string) string {
	return cmp.Or(s.Token.Variable(), "the "+service+" token")
}

// CheckToken refuses a token that could not be sent in a header.
func (s Settings) CheckToken(service, remedy string) error {
	token := s.Token.Reveal()
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return job.Misconfiguration(s.TokenName(service)+
			" is not set, or holds a space or another character that no token has", remedy)
	}
	return nil
}
