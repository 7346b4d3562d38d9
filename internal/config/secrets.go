package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/redact"
)

const whereSecretsGo = "Secrets belong in the environment or in .env beside the config."

func standardSecrets() []string {
	return []string{
		"XAI_API_KEY", "SENTRY_AUTH_TOKEN", gitLabTokenEnv, "GITHUB_TOKEN", "GITEA_TOKEN",
		"DISCORD_TOKEN", "DISCORD_WEBHOOK_URL", "SLACK_WEBHOOK_URL", "AUTOFIXD_SENTRY_DSN", "AUTOFIXD_WEB_TOKEN",
	}
}

// Secret reads a variable, or the file that its _FILE twin names.
func (c *Config) Secret(variable string) (redact.Secret, error) {
	secret, err := c.OptionalSecret(variable)
	if err == nil && secret.Empty() {
		return redact.Secret{}, job.Misconfiguration(variable+" is not set", c.howToSet(variable))
	}
	return secret, err
}

func (c *Config) howToSet(variable string) string {
	return fmt.Sprintf("Set it in the environment or in %s, or set %s_FILE to a file that holds it.",
		c.variables.envFile, variable)
}

// OptionalSecret is Secret, except that an unset variable gives an empty secret.
func (c *Config) OptionalSecret(variable string) (redact.Secret, error) {
	if variable == "" {
		return redact.Secret{}, nil
	}
	value, what, err := c.readSecret(variable)
	if err != nil {
		return redact.Secret{}, err
	}
	if cause := unusable(value); cause != "" {
		return redact.Secret{}, job.Misconfiguration(what+" "+cause,
			"Set it to the secret alone, exactly as it was issued.")
	}
	return redact.NewSecret(variable, value), nil
}

// readSecret also returns how a message names the value's source.
func (c *Config) readSecret(variable string) (value, what string, _ error) {
	value, file, source := c.variables.find(variable)
	what = fmt.Sprintf("%s in %s", variable, source)
	if value != "" && file != "" {
		return "", "", job.Misconfiguration(
			fmt.Sprintf("both %s and %s_FILE are set in %s", variable, variable, source),
			"Remove one of them.")
	}
	if file != "" {
		// Its path is not shown: the commonest slip is to put the secret itself there.
		what = fmt.Sprintf("the file named by %s_FILE in %s", variable, source)
		text, err := readText(c.absolute(file))
		if err != nil {
			return "", "", job.Misconfiguration(fmt.Sprintf("cannot read %s: %v", what, err),
				"Set it to the path of a file that holds the secret. A relative path starts at the config's folder.")
		}
		value = strings.TrimSpace(text)
		if value == "" {
			return "", "", job.Misconfiguration(what+" is empty", "Put the secret in it.")
		}
	}
	return unquote(value), what, nil
}

// unquote drops the quotes that `docker run --env-file` and Windows' echo keep.
func unquote(value string) string {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0] {
		return strings.TrimSpace(value[1 : len(value)-1])
	}
	return value
}

var reference = regexp.MustCompile(`^\$(\{.*\}|\(.*\)|[A-Z_]+)$`)

// unusable says why a value cannot be a token, without showing it.
func unusable(value string) string {
	switch {
	case reference.MatchString(value):
		return "refers to a variable or a command, and those are not expanded"
	case strings.ContainsAny(value, " \t\n"):
		return "has a space or a line break inside"
	case strings.ContainsFunc(value, func(r rune) bool { return r < '!' || r > '~' }):
		return "has a character that no token has, such as a curly quote or an invisible one"
	}
	return ""
}

// Secrets returns every secret that is set, usable or overridden or not, for scrubbing.
func (c *Config) Secrets() []redact.Secret {
	var secrets []redact.Secret
	for _, variable := range c.secretVariables() {
		values := []string{c.variables.process(variable), c.variables.written(variable)}
		for _, file := range c.secretFiles(variable) {
			text, _ := readText(file) // whoever needs the secret reports the error
			values = append(values, text)
		}
		for _, value := range values {
			value = unquote(strings.TrimSpace(value))
			if value != "" {
				secrets = append(secrets, redact.NewSecret(variable, value))
			}
		}
	}
	return append(secrets, c.setupSecrets()...)
}

// PrivatePaths lists what no sandbox may read. Some may not exist.
func (c *Config) PrivatePaths() []string {
	paths := []string{c.Path, c.variables.envFile, c.DataDir, c.WorkDir}
	for _, variable := range c.secretVariables() {
		paths = append(paths, c.secretFiles(variable)...)
	}
	for _, project := range c.Projects {
		if key := project.Author.SigningKey; key != "" {
			paths = append(paths, key)
		}
	}
	return append(paths, c.setupPaths()...)
}

func (c *Config) secretFiles(variable string) []string {
	var files []string
	for _, file := range []string{c.variables.process(variable + "_FILE"), c.variables.written(variable + "_FILE")} {
		if file != "" {
			files = append(files, c.absolute(file))
		}
	}
	return files
}

func (c *Config) secretVariables() []string {
	names := standardSecrets()
	for _, project := range append([]Project{c.Unlisted}, c.Projects...) {
		models := project.Models
		names = append(names, project.TokenEnv, project.Sentry.TokenEnv, project.Agent.Model.KeyEnv,
			models.Fix.KeyEnv, models.Review.KeyEnv, models.Triage.KeyEnv, models.Summary.KeyEnv)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	return slices.Compact(names)
}
