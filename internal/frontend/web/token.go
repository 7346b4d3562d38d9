package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/redact"
)

// TokenVariable names the secret that holds a token of the user's choice.
const TokenVariable = "AUTOFIXD_WEB_TOKEN"

const (
	tokenFile     = "web-token"
	shortestToken = 24
)

// NewToken returns a random token.
func NewToken() redact.Secret { return redact.NewSecret(TokenVariable, rand.Text()) }

// CheckToken refuses a token that could be guessed.
func CheckToken(token redact.Secret) error {
	if len(token.Reveal()) >= shortestToken {
		return nil
	}
	return &job.Problem{Kind: job.Misconfigured,
		Cause:  fmt.Sprintf("%s is shorter than %d characters", TokenVariable, shortestToken),
		Remedy: "Set it to the output of `openssl rand -hex 16`, or unset it for a random one."}
}

// TokenPath is where KeptToken keeps its token.
func TokenPath(dataDir string) string { return filepath.Join(dataDir, tokenFile) }

// KeptToken returns the data folder's random token, and makes one if there is none.
func KeptToken(dataDir string) (redact.Secret, error) {
	text, err := os.ReadFile(TokenPath(dataDir))
	token := redact.NewSecret(TokenVariable, strings.TrimSpace(string(text)))
	if errors.Is(err, os.ErrNotExist) || err == nil && CheckToken(token) != nil {
		token = NewToken()
		err = os.WriteFile(TokenPath(dataDir), []byte(token.Reveal()+"\n"), 0o600)
	}
	if err != nil {
		return redact.Secret{}, &job.Problem{Kind: job.Refused, Err: err,
			Cause:  fmt.Sprintf("cannot keep the page's token (%v)", err),
			Remedy: "Check that this user may write the data folder, or set " + TokenVariable + "."}
	}
	return token, nil
}

func tokenQuery(token redact.Secret) string { return url.Values{"token": {token.Reveal()}}.Encode() }
