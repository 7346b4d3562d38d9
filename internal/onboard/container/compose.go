package container

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

//go:embed compose.yaml.tmpl
var composeTemplate string

// mark starts a compose file that init wrote.
const mark = "# Written by `autofixd init --container`"

// Compose describes a compose file. Its paths are absolute.
type Compose struct {
	// Path is the file's own, and Context the folder of the Dockerfile and the profile.
	Path, Context, Config string
	Name                  string
	// EnvFile is empty where the tokens, which Variables names, come from the environment.
	EnvFile   string
	Variables []string
}

type composeFile struct {
	Compose
	Mark, Secrets string
}

var unfitForName = regexp.MustCompile(`[^a-z0-9_-]+`)

// Text names each file relative to itself, so that it can be committed.
func (c Compose) Text() (string, error) {
	file := composeFile{c, mark, filepath.Join(filepath.Dir(c.Config), "secrets")}
	file.Name = unfitForName.ReplaceAllString(strings.ToLower(c.Name), "-")
	for _, path := range []*string{&file.Context, &file.Config, &file.EnvFile, &file.Secrets} {
		if *path == "" {
			continue
		}
		relative, err := filepath.Rel(filepath.Dir(c.Path), *path)
		if err != nil {
			return "", err
		}
		*path = relative
		if filepath.IsLocal(relative) {
			*path = "./" + relative
		}
	}
	return render(composeTemplate, file)
}

// composeText keeps a text from YAML's syntax and from Compose's variables.
func composeText(text string) string { return strconv.Quote(strings.ReplaceAll(text, "$", "$$")) }

// FoundFrom returns the file that a plain `docker compose` would read in dir, or "". It looks upwards, as that does.
func FoundFrom(dir string) string {
	for _, name := range []string{"compose", "docker-compose", "compose.override", "docker-compose.override"} {
		for _, extension := range []string{".yaml", ".yml"} {
			path := filepath.Join(dir, name+extension)
			if _, err := os.Lstat(path); err == nil {
				return path
			}
		}
	}
	if filepath.Dir(dir) == dir {
		return ""
	}
	return FoundFrom(filepath.Dir(dir))
}

// IsOurs reports whether init wrote the compose file at path.
func IsOurs(path string) bool {
	content, _ := os.ReadFile(path)
	return strings.Contains(string(content), mark)
}
