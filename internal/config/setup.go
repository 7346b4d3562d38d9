package config

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/job"
	"autofixd/internal/text/redact"
)

// setupEnv reads setup's variables, each with the variable that its value comes
// from. In a list the two names are the same.
func setupEnv(at place) (map[string]string, error) {
	entries, renames := at.items(), at.node.Kind == yaml.MappingNode
	var err error
	if renames {
		entries, err = at.entries()
	}
	if err != nil {
		return nil, err
	}
	sources := map[string]string{}
	for _, entry := range entries {
		var from string
		if entry.given() {
			from, err = readSingle(entry, variable)
		}
		if err != nil {
			return nil, err
		}
		name := from
		if renames {
			name = entry.name
		}
		if from == "" || !envName.MatchString(name) {
			return nil, entry.fail("does not name a variable",
				"Write a list such as [NPM_TOKEN], or pairs such as NPM_TOKEN: SHOP_NPM_TOKEN.")
		}
		sources[name] = from
	}
	return sources, nil
}

func (c *Config) setupFiles(pairs []pair) (map[string]string, error) {
	files := map[string]string{}
	for _, pair := range pairs {
		name, inHome := strings.CutPrefix(pair.at.name, "~/")
		if !inHome || leaves(name) || path.Clean(name) == "." {
			return nil, pair.at.fail("is not a file in setup's home",
				"Write where setup finds the file, then where it is now, as in ~/.npmrc: ./secrets/npmrc.")
		}
		// It is not quoted, since the likely slip is to write the content here.
		if pair.value == "" || strings.ContainsAny(pair.value, "\n={<") {
			return nil, pair.at.fail("is not the path of a file",
				"Put the content into a file, and write that file's path here.")
		}
		files[path.Clean(name)] = c.absolute(pair.value)
	}
	return files, nil
}

func checkSetup(project *Project, at place) error {
	for _, key := range []place{at.at("setup_env"), at.at("setup_files")} {
		if key.given() && project.Setup == "" {
			return key.fail("is for setup alone, and this project has no setup", "Add setup, or remove this key.")
		}
	}
	return nil
}

// Credentials are what a project's setup alone is given.
type Credentials struct {
	// Env is by name, and Files by path in setup's home.
	Env, Files map[string]redact.Secret
	// Secrets is all in them, and in the proxy's and registries' addresses, that must not outlast setup.
	Secrets []redact.Secret
	// Read lists the CA files and folders.
	Read []string
}

// Credentials reads files anew each time, since a registry's token may last only hours.
func (c *Config) Credentials(project Project) (Credentials, error) {
	if project.Setup == "" {
		return Credentials{}, nil
	}
	found := Credentials{Env: map[string]redact.Secret{}, Files: map[string]redact.Secret{}}
	// A proxy's password that is a plain word is in other people's code too, so only with its user is it a copy.
	found.Secrets = slices.DeleteFunc(c.addressSecrets(), func(secret redact.Secret) bool {
		return plainWord.MatchString(secret.Reveal())
	})
	for _, name := range slices.Sorted(maps.Keys(project.SetupEnv)) {
		from := project.SetupEnv[name]
		value, _, err := c.readSecret(from)
		if err != nil {
			return Credentials{}, err
		}
		if value == "" {
			return Credentials{}, job.Misconfiguration(from+", which setup_env names, is not set", c.howToSet(from))
		}
		found.Env[name] = redact.NewSecret(from, value)
		found.Secrets = append(found.Secrets, secretsIn(from, value)...)
	}
	for _, name := range slices.Sorted(maps.Keys(project.SetupFiles)) {
		text, err := readText(project.SetupFiles[name])
		if err != nil {
			return Credentials{}, job.Misconfiguration(
				fmt.Sprintf("cannot read the file that setup_files names for ~/%s: %v", name, err),
				"Give the path of a text file. A relative path starts at the config's folder.")
		}
		found.Files[name] = redact.NewSecret("~/"+name, text)
		found.Secrets = append(found.Secrets, secretsIn("~/"+name, text)...)
	}
	for _, each := range c.authorities() {
		found.Read = append(found.Read, each.paths...)
	}
	return found, nil
}

// setupSecrets has every project's. What cannot be read is reported by the project that needs it.
func (c *Config) setupSecrets() []redact.Secret {
	secrets := c.addressSecrets()
	for _, project := range c.Projects {
		for _, from := range project.SetupEnv {
			value, _, _ := c.readSecret(from)
			secrets = append(secrets, secretsIn(from, value)...)
		}
		for name, file := range project.SetupFiles {
			text, _ := readText(file)
			secrets = append(secrets, secretsIn("~/"+name, text)...)
		}
	}
	return secrets
}

func (c *Config) setupPaths() []string {
	var paths []string
	for _, project := range c.Projects {
		paths = slices.AppendSeq(paths, maps.Values(project.SetupFiles))
		for _, from := range project.SetupEnv {
			paths = append(paths, c.secretFiles(from)...)
		}
	}
	slices.Sort(paths)
	return paths
}
