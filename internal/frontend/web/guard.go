package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"autofixd/internal/text/redact"
)

// Trusted Types with no policy make the browser refuse innerHTML and its kin.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; " +
	"trusted-types 'none'"

const cookieLife = 30 * 24 * time.Hour

// guard stands before every route.
type guard struct {
	token redact.Secret
	hosts []string
	next  http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	switch entry := r.Method == http.MethodGet && r.URL.Path == "/"; {
	case !g.knowsHost(r.Host):
		http.Error(w, "autofixd does not answer to this host name. Add it to web.hosts.", http.StatusForbidden)
	case !g.knowsOrigin(r, entry):
		http.Error(w, "autofixd takes requests only from its own page. Behind a proxy, "+
			"add the page's host name to web.hosts.", http.StatusForbidden)
	case entry && g.accepts(strings.TrimSpace(r.URL.Query().Get("token"))):
		g.admit(w, r)
	case entry && r.URL.Query().Has("token") && g.admitted(r):
		leaveQuery(w)
	case g.admitted(r):
		g.next.ServeHTTP(w, r)
	case entry:
		askForToken(w, r.URL.Query().Has("token"))
	default:
		http.Error(w, "The token is missing or has changed. Reload the page to enter it.", http.StatusUnauthorized)
	}
}

// knowsHost refuses a stranger's name that has been pointed at this machine. The
// port is left out, since a container or a tunnel changes it.
func (g guard) knowsHost(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == "localhost" || net.ParseIP(name).IsLoopback() || slices.Contains(g.hosts, name)
}

// knowsOrigin lets another site do nothing but link to the page. Another port of
// the same host is another site, though the browser gives it our cookie.
func (g guard) knowsOrigin(r *http.Request, entry bool) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); !entry && (site == "cross-site" || site == "same-site") {
		return false
	}
	if r.Header.Get("Origin") == "" {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	// A proxy may have replaced the Host header.
	return err == nil && (origin.Host == r.Host || slices.Contains(g.hosts, origin.Host))
}

func (g guard) accepts(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(g.token.Reveal())) == 1
}

func (g guard) admitted(r *http.Request) bool {
	if cookie, err := r.Cookie(g.cookieName()); err == nil {
		if token, err := url.QueryUnescape(cookie.Value); err == nil && g.accepts(token) {
			return true
		}
	}
	token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return bearer && g.accepts(token)
}

// admit moves the token from the address bar to a cookie.
func (g guard) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName(), Value: url.QueryEscape(g.token.Reveal()), MaxAge: int(cookieLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
	leaveQuery(w)
}

// leaveQuery redirects to a relative address, which keeps a proxy's path prefix.
func leaveQuery(w http.ResponseWriter) {
	w.Header().Set("Location", "./")
	w.WriteHeader(http.StatusSeeOther)
}

// cookieName differs between servers, whose cookies a browser does not keep apart by port.
func (g guard) cookieName() string {
	sum := sha256.Sum256([]byte(g.token.Reveal()))
	return fmt.Sprintf("autofixd_%x", sum[:2])
}
