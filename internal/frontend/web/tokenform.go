package web

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
)

//go:embed page/base.css
var baseStyle string

const (
	formStyle = `main { max-width: 460px; margin-top: 12vh; }
form { padding: 24px; }
input { width: 100%; min-height: 42px; padding: 0 12px; border: 1px solid var(--line); border-radius: 8px; background: var(--sunk); color: inherit; font: inherit; }
form.card .trouble { margin: 0; }
form .button { justify-content: center; min-height: 42px; }`

	tokenForm = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>autofixd</title><style>%s</style><header class="masthead"><span class="brand">autofixd</span></header>
<main><form class="card stack"><h1>This page needs its token</h1>
<p class="quiet">Open the link that autofixd printed, or enter the token. It is <code>` + TokenVariable +
		`</code>, or else in the file
<code>` + tokenFile + `</code> in the data folder.</p>%s
<input name="token" type="password" aria-label="Token" placeholder="Token" required autofocus><button class="button primary">Open</button></form></main>`

	wrongToken = `<p class="trouble" role="alert">That is not this page's token.</p>`
)

// askForToken puts the style in the form and allows it by its hash, since the
// style sheets need the token too.
func askForToken(w http.ResponseWriter, triedOne bool) {
	style, complaint := baseStyle+formStyle, ""
	if triedOne {
		complaint = wrongToken
	}
	sum := sha256.Sum256([]byte(style))
	byHash := "style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	w.Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "style-src 'self'", byHash, 1))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = fmt.Fprintf(w, tokenForm, style, complaint)
}
