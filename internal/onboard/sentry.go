package onboard

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/source/bugsink"
	"autofixd/internal/source/sentry"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

const (
	hostedSentry = "https://sentry.io"
	sentryToken  = "SENTRY_AUTH_TOKEN"
)

// clue is a text that may name a Sentry project.
type clue struct {
	name, text string
	// pattern finds the value of the key that is put in place of KEY.
	pattern string
}

const (
	asVariable = `(?mi)^\s*(?:export +)?(?:\w+_)?SENTRY_KEY *= *["']?([^\s"'#]+)`
	asProperty = `(?m)^\s*(?:defaults\.)?KEY *= *["']?([^\s"'#]+)`
	// Options of the bundler plugins. A url or a project past the next } may be another tool's.
	asOption = `(?:withSentryConfig|[sS]entry\w*Plugin|sentrySvelteKit|sentry)\s*[(:][^}]*?\b(?:KEY|sentry(?i:KEY)) *: *["']([^\s"']+)["']`
)

func (s clue) find(key string) string {
	if match := regexp.MustCompile(strings.ReplaceAll(s.pattern, "KEY", key)).FindStringSubmatch(s.text); match != nil {
		return match[1]
	}
	return ""
}

// clues are the environment and the usual files, the nearest first.
func (s Starter) clues(plan *Plan) []clue {
	clues := []clue{{"the environment", strings.Join(s.Environ, "\n"), asVariable}}
	disk := os.DirFS(s.Checkout.Root)
	for _, dir := range slices.Compact([]string{path.Clean(plan.Dir.Text), "."}) {
		for _, kind := range []struct{ globs, pattern string }{
			{".sentryclirc sentry.properties android/sentry.properties ios/sentry.properties", asProperty},
			{".env.sentry-build-plugin .env.local .env", asVariable},
			{"next.config.* vite.config.* webpack.config.* rollup.config.* nuxt.config.* astro.config.*", asOption},
		} {
			for glob := range strings.FieldsSeq(kind.globs) {
				names, _ := fs.Glob(disk, path.Join(dir, glob))
				for _, name := range names {
					text, _ := fs.ReadFile(disk, name)
					clues = append(clues, clue{name, string(text), kind.pattern})
				}
			}
		}
	}
	return clues
}

var (
	slug = regexp.MustCompile(`^[\w-]+$`)
	// hostedDSN has the organisation's id in its host.
	hostedDSN = regexp.MustCompile(`^o(\d+)\.ingest\.(?:\w+\.)?sentry\.io$`)
)

func settleSlug(value *Value, text, from string) {
	if slug.MatchString(text) {
		value.settle(text, from)
	}
}

// settleURL keeps only a server's own address, and leaves out the default.
func settleURL(plan *Plan, text, from string) {
	server, err := url.Parse(text)
	if err != nil || !strings.HasPrefix(server.Scheme, "http") || server.Host == "" || plan.SentryURL.From != "" {
		return
	}
	plan.SentryURL.From = from
	if !strings.HasSuffix("."+server.Hostname(), ".sentry.io") {
		plan.SentryURL.Text = server.Scheme + "://" + server.Host + strings.TrimRight(server.Path, "/")
	}
}

// dsn is what the application's own DSN tells: numeric ids, which serve as well as slugs.
type dsn struct{ server, org, project, from string }

func (s Starter) findDSN(plan *Plan) dsn {
	for _, clue := range s.clues(plan) {
		// autofixd's own errors go to another project.
		clue.text = strings.ReplaceAll(clue.text, "AUTOFIXD_SENTRY_DSN", "")
		if address, err := url.Parse(clue.find("dsn")); err == nil && address.Host != "" {
			found := dsn{
				server:  address.Scheme + "://" + address.Host + path.Dir(address.Path),
				project: path.Base(address.Path), from: "the DSN in " + clue.name,
			}
			if match := hostedDSN.FindStringSubmatch(address.Host); match != nil {
				found.org = match[1]
			}
			return found
		}
	}
	return dsn{}
}

// findSentry settles what can be found without asking the server.
func (s Starter) findSentry(plan *Plan) {
	for _, clue := range s.clues(plan) {
		settleURL(plan, clue.find("url"), clue.name)
		settleSlug(&plan.Org, clue.find("org"), clue.name)
		settleSlug(&plan.Project, clue.find("project"), clue.name)
	}
	for _, clue := range s.clues(plan) {
		// An organisation token cannot read issues, but it spells out whose it is.
		var claims struct{ URL, Org string }
		if parts := strings.Split(clue.find("auth_token"), "_"); len(parts) == 3 && parts[0] == "sntrys" {
			payload, _ := base64.StdEncoding.DecodeString(parts[1])
			_ = json.Unmarshal(payload, &claims)
		}
		settleURL(plan, claims.URL, "the token in "+clue.name)
		settleSlug(&plan.Org, claims.Org, "the token in "+clue.name)
	}
	dsn := s.findDSN(plan)
	settleURL(plan, dsn.server, dsn.from)
	plan.GlitchTip = plan.GlitchTip || strings.Contains(plan.SentryURL.Text, "glitchtip")
	plan.Bugsink = plan.Bugsink || !plan.GlitchTip && strings.Contains(plan.SentryURL.Text, "bugsink")
}

// findOrg settles the organisation, or says why it cannot.
func (s Starter) findOrg(ctx context.Context, plan *Plan) (whyNot string) {
	dsn := s.findDSN(plan)
	list := func(token redact.Secret) ([]source.Named, error) { return sentryClient(plan, token).Organizations(ctx) }
	return s.choose(&plan.Org, list, Value{dsn.org, dsn.from}, path.Base(path.Dir(plan.Repo.Text)))
}

// findProject settles the project once the organisation is known, or says why it cannot.
func (s Starter) findProject(ctx context.Context, plan *Plan) (whyNot string) {
	if plan.Org.Text == "" && !plan.Bugsink {
		return ""
	}
	dsn := s.findDSN(plan)
	list := func(token redact.Secret) ([]source.Named, error) {
		if plan.Bugsink {
			return bugsink.New(bugsink.Settings{URL: plan.SentryURL.Text, Token: token}).Projects(ctx)
		}
		return sentryClient(plan, token).Projects(ctx)
	}
	return s.choose(&plan.Project, list, Value{dsn.project, dsn.from}, plan.folderName())
}

// choose settles an empty value from what the token sees: the one with the DSN's
// id, or else the only one, or the one with the repository's name.
func (s Starter) choose(
	value *Value, list func(token redact.Secret) ([]source.Named, error), id Value, name string,
) (whyNot string) {
	if value.Text != "" {
		return ""
	}
	var seen []source.Named
	token, err := s.sentryToken()
	if err == nil {
		seen, err = list(token)
	}
	var slugs []string
	for _, one := range seen {
		if one.ID == id.Text || id.Text == "" && (len(seen) == 1 || strings.EqualFold(one.Slug, name)) {
			value.settle(one.Slug, sentryToken)
		}
		slugs = append(slugs, one.Slug)
	}
	settleSlug(value, id.Text, id.From)
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		return problem.Cause
	}
	if len(slugs) == 0 {
		return sentryToken + " sees none"
	}
	return "one of " + clip.Line(strings.Join(slugs, ", "), 400)
}

func (s Starter) sentryToken() (redact.Secret, error) {
	secrets, err := s.secrets()
	if err != nil {
		return redact.Secret{}, err
	}
	return secrets.Secret(sentryToken)
}

func sentryClient(plan *Plan, token redact.Secret) *sentry.Client {
	return sentry.New(sentry.Settings{
		URL: cmp.Or(plan.SentryURL.Text, hostedSentry), Org: plan.Org.Text, Token: token, GlitchTip: plan.GlitchTip,
	})
}

// secrets reads the environment and .env as the config will, before there is one.
func (s Starter) secrets() (*config.Config, error) {
	return config.LoadForFix(s.ConfigPath, s.Environ, true)
}

func (s Starter) envFile() string { return filepath.Join(filepath.Dir(s.ConfigPath), ".env") }
