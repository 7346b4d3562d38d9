package onboard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/source/bugsink"
)

// Secret is a variable that a night needs.
type Secret struct {
	Name string `json:"name"`
	What string `json:"what"`
}

func secretsOf(project config.Project) []Secret {
	secrets := []Secret{
		{project.Models.Fix.KeyEnv, "the key of the model API"},
		{project.Sentry.TokenEnv, "a personal or internal-integration token with org:read and event:read"},
	}
	switch project.Sentry.Kind {
	case config.TrackerGlitchTip:
		secrets[1].What = "an auth token with org:read, project:read and event:read"
	case config.TrackerBugsink:
		secrets[1].What = "an API token of Bugsink's, with " + bugsink.Rights
	}
	if project.TokenEnv != "" {
		rights := map[config.Forge]string{
			"gitlab": "a token with the Developer role and the scopes api and write_repository",
			"github": "a token that can write contents, issues and pull requests, and read actions and commit statuses",
			"gitea":  "a token with write:repository, write:issue and read:user",
		}
		secrets = append(secrets, Secret{
			project.TokenEnv, cmp.Or(rights[project.Forge], "a token that can push branches"),
		})
	}
	return secrets
}

func envTemplate(project config.Project) string {
	template := "# autofixd's secrets. Keep this file out of git. The real environment wins over it.\n"
	for _, secret := range secretsOf(project) {
		template += fmt.Sprintf("\n# %s\n%s=\n", secret.What, secret.Name)
	}
	return template + "\n# optional: where the morning summary goes\nDISCORD_WEBHOOK_URL=\nSLACK_WEBHOOK_URL=\n"
}

// provideEnv writes the template of .env. One that exists is the project's own as
// a rule, and stays as it is.
func (s Starter) provideEnv(ctx context.Context, result *Result, loaded *config.Config) error {
	for _, secret := range secretsOf(loaded.Projects[0]) {
		value, err := loaded.Secret(secret.Name)
		if strings.HasPrefix(value.Reveal(), "sntrys_") {
			secret.What += "; the one that is set is an organisation token, which cannot read issues"
		} else if err == nil {
			continue
		}
		result.Needed = append(result.Needed, secret)
	}

	const elsewhere = " To give autofixd a .env of its own, remove the new config and run init again with " + apart +
		"."
	info, err := os.Stat(s.envFile())
	switch result.Where = "in .env"; {
	case err == nil && info.IsDir():
		result.Where = "in the environment"
		result.Notes = append(result.Notes, ".env is a folder, so it can hold no token."+elsewhere)
	case s.Checkout.Tracks(ctx, s.envFile()) || s.Checkout.Exposes(ctx, s.envFile()) != "":
		result.Where = "in the environment"
		result.Notes = append(result.Notes, ".env goes into git here, so put no token in it."+elsewhere)
	case err == nil:
		result.Where = "in .env or the environment"
		note := ".env exists and was left as it is. autofixd reads its tokens from it, " +
			"and so can whatever else loads it."
		if info.Mode().Perm()&0o077 != 0 {
			note += " Other users can read it: run `chmod 600 .env`."
		}
		result.Notes = append(result.Notes, note+elsewhere)
	default:
		result.Written = append(result.Written, s.envFile())
		return create(s.envFile(), envTemplate(loaded.Projects[0]), 0o600)
	}
	return nil
}
