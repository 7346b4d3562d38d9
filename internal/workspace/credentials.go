package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

// Credentials are what setup alone is given. A Secret prints no value, so only
// their names are part of a preparation's key, and a new token costs no new setup.
type Credentials struct {
	// Env is by name, and Files by path in the home folder.
	Env, Files map[string]redact.Secret
	// Secrets must not outlast setup, wherever it has copied them.
	Secrets []redact.Secret
	// Read holds more paths to read.
	Read []string
}

func (c Credentials) variables() []string {
	var entries []string
	for name, value := range c.Env {
		entries = append(entries, name+"="+value.Reveal())
	}
	return entries
}

// withCredentials lends the files to setup, then takes back them and every copy of a secret.
func (p *Prepared) withCredentials(ctx context.Context, setup func(context.Context) error) error {
	given := p.settings.Credentials
	if len(given.Secrets)+len(given.Files) == 0 {
		return setup(ctx)
	}
	current, err := os.OpenRoot(p.path(currentDir))
	if err != nil {
		return vcs.DiskProblem(err)
	}
	defer current.Close()
	sweep, err := newSweep(ctx, current, p.scrubber)
	if err != nil {
		return vcs.DiskProblem(err)
	}
	for name, content := range given.Files {
		name = filepath.Join(homeDir, name)
		err := errors.Join(current.MkdirAll(filepath.Dir(name), 0o700),
			current.WriteFile(name, []byte(content.Reveal()), 0o600))
		if err != nil {
			return vcs.DiskProblem(err)
		}
	}
	if err := setup(ctx); err != nil {
		return err // and all that setup left is deleted
	}
	for name := range given.Files {
		sweep.doomed[filepath.Join(homeDir, name)] = true
	}
	cleaned, err := sweep.clean(ctx)
	if len(cleaned) > 0 {
		progress.Recordf(ctx, progress.Info, "setup left a credential in %s, now taken out: %s",
			phrase.Count(len(cleaned), "file"), clip.Line(strings.Join(cleaned, ", "), 500))
	}
	return vcs.DiskProblem(err)
}
