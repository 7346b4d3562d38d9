package onboard

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/config"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

//go:embed autofixd.yaml.tmpl
var configTemplate string

const longestComment = 400

func (s Starter) render(plan Plan) (string, error) {
	// Copies inside the checkout would be found by its own test runner and linter,
	// and would find its settings above them.
	work := s.own("work")
	if filepath.IsAbs(s.Getenv("HOME")) {
		work = fmt.Sprintf("~/.cache/autofixd-%s-%.3x", plan.Name.Text, sha256.Sum256([]byte(s.ConfigPath)))
	}
	var text strings.Builder
	err := parsedTemplate().Execute(&text, &struct {
		Plan
		Schema           string
		NeedsGitToken    bool
		DataDir, WorkDir Value
	}{
		Plan: plan, Schema: s.own("schema.json"), DataDir: Value{Text: s.own("data")}, WorkDir: Value{Text: work},
		NeedsGitToken: plan.Forge.Text == string(config.ForgeLocal) && strings.Contains(plan.Repo.Text, "://"),
	})
	return text.String(), err
}

// YAML is the recipe as it stands under a project of a config.
func (r Recipe) YAML() (string, error) {
	var text strings.Builder
	err := parsedTemplate().ExecuteTemplate(&text, "recipe", r)
	return text.String(), err
}

func parsedTemplate() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text": scalar, "command": command,
		"value": func(value Value) string { return scalar(value.Text) },
		"comment": func(text string) string {
			return clip.Line(escape.Terminal(strings.TrimSuffix(text, ".")), longestComment)
		},
	}).Parse(configTemplate))
}

// scalar is a text as one line of YAML.
func scalar(text string) string {
	encoded, err := yaml.Marshal(text)
	if line := strings.TrimSuffix(string(encoded), "\n"); err == nil && !strings.Contains(line, "\n") {
		return line
	}
	return strconv.Quote(text)
}

// command keeps a script's lines as lines, where YAML reads them back unchanged.
func command(indent int, text string) string {
	block := "|-" + strings.ReplaceAll("\n"+text, "\n", "\n"+strings.Repeat(" ", indent))
	var read struct{ Text string }
	if strings.Contains(text, "\n") && yaml.Unmarshal([]byte("text: "+block), &read) == nil && read.Text == text {
		return block
	}
	return scalar(text)
}
