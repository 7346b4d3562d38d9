package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/text/redact"
)

const (
	// loginMargin covers the checks between a fix's rounds. In the sandbox the
	// agent cannot refresh its login.
	loginMargin = 10 * time.Minute
	// loginLife is how long Grok takes a login to last that does not say.
	loginLife = 30 * 24 * time.Hour
)

// ErrLoginEnds is in the chain of the error for a login that needs refreshing.
var ErrLoginEnds = errors.New("the login ends too soon")

// loginRow says where an agent keeps a user's login, and which server takes it.
type loginRow struct {
	homeVariable, home, file string
	urlVariable, url         string
	// command signs the user in.
	command string
}

// SignIn is how an agent's calls are paid for.
type SignIn struct {
	// With names the key's variable or the login's file.
	With string
	// model has the server and the real credential.
	model llm.Model
	// loginCopy is nil for a key.
	loginCopy []byte
}

// SignIn finds the key, or else the user's login. It only reads.
func (a *Agent) SignIn() (SignIn, error) {
	settings := a.settings
	switch {
	case settings.UseLogin && a.login == nil:
		return SignIn{}, job.Misconfiguration(a.title+" cannot use a login here",
			"Remove agent_sign_in, and give it a key.")
	case !settings.UseLogin && settings.NoKey == nil:
		return SignIn{With: cmp.Or(settings.Model.Key.Variable(), "no key"), model: settings.Model}, nil
	case a.login == nil:
		return SignIn{}, fmt.Errorf("%s is not signed in: %w", a.title, settings.NoKey)
	}
	home := cmp.Or(settings.Getenv(a.login.homeVariable), filepath.Join(settings.Getenv("HOME"), a.login.home))
	path := filepath.Join(home, a.login.file)
	again := fmt.Sprintf("Run `%s` as the user that runs autofixd", a.login.command)

	found, err := readLogin(path)
	if err != nil {
		cause := fmt.Sprintf("%s is not signed in: %v", a.title, err)
		if settings.UseLogin {
			return SignIn{}, job.Misconfiguration(cause, again+".")
		}
		return SignIn{}, job.Misconfiguration(cause, fmt.Sprintf("%s, or give it a key: %v", again, settings.NoKey))
	}
	token := redact.NewSecret("the login in "+path, found.token)
	settings.Scrubber.Learn(token)
	if needed := settings.Timeout + loginMargin; found.ends.Before(settings.Now().Add(needed)) {
		problem := job.Misconfiguration(
			fmt.Sprintf("the login of %s lasts until %s, and a fix needs it for %s from now",
				a.title, found.ends.UTC().Format("2 Jan 2006 15:04 MST"), needed),
			again+" to refresh it, or lower limits.fix_timeout.")
		problem.Err = ErrLoginEnds
		return SignIn{}, problem
	}
	model := settings.Model
	model.URL = cmp.Or(settings.Getenv(a.login.urlVariable), a.login.url)
	model.Key = token
	return SignIn{With: model.Key.Variable(), model: model, loginCopy: found.copy}, nil
}

type login struct {
	token string
	ends  time.Time
	copy  []byte
}

// readLogin returns the login in the file that lasts longest. Its copy has no
// other entry and no refresh token: those would outlast the fix.
func readLogin(path string) (best login, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return login{}, fmt.Errorf("there is no %s", path)
	} else if err != nil {
		return login{}, err
	}
	type entry struct {
		Key     string
		Mode    string    `json:"auth_mode"`
		Created time.Time `json:"create_time"`
		Expires time.Time `json:"expires_at"`
	}
	var entries map[string]entry
	var fields map[string]map[string]json.RawMessage
	// The decoder's error could quote the file.
	if json.Unmarshal(data, &entries) != nil || json.Unmarshal(data, &fields) != nil {
		return login{}, fmt.Errorf("%s is damaged", path)
	}
	for _, scope := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[scope]
		if entry.Expires.IsZero() {
			entry.Expires = entry.Created.Add(loginLife)
		}
		if entry.Key == "" || entry.Mode != "oidc" && entry.Mode != "external" || !entry.Expires.After(best.ends) {
			continue
		}
		delete(fields[scope], "refresh_token")
		best = login{token: entry.Key, ends: entry.Expires}
		if best.copy, err = json.Marshal(map[string]map[string]json.RawMessage{scope: fields[scope]}); err != nil {
			return login{}, err
		}
	}
	if best.token == "" {
		return login{}, fmt.Errorf("%s holds no login", path)
	}
	return best, nil
}
