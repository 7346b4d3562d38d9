package detect

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"autofixd/internal/onboard/ci"
	"autofixd/internal/text/escape"
)

// checkingAction is the name of an action that is likely to refuse a change, not to prepare a machine.
var (
	checkingAction = regexp.MustCompile(`(?i)lint|check($|[^o])|test|analy[sz]|scan|valid|format|^shell:`)
	helpingAction  = regexp.MustCompile(`(?i)setup|install|/init$|cache|upload|report|codecov|coveralls`)
)

// checkingActions lists the actions of a job that may refuse a change, and that no script stands for. Their names
// tell, unless the job checks the code out and has no commands: then it is there for its actions.
func checkingActions(job ci.Job, hasCommands bool) (actions []string) {
	var checkedOut bool
	for _, step := range job.Steps {
		switch {
		case step.Action == "actions/checkout":
			checkedOut = true
		case step.Action == "", helpingAction.MatchString(step.Action), scriptOf(step) != "":
		case checkingAction.MatchString(step.Action), checkedOut && !hasCommands:
			actions = append(actions, step.Action)
		}
	}
	return actions
}

// scriptOf returns what a well-known action does, as a script. It is empty for any other.
func scriptOf(step ci.Step) string {
	with := step.With
	inFolder := func(key, script string) string {
		return "cd " + escape.ShellWord(cmp.Or(with.Get(key), ".")) + "\n" + script
	}
	switch strings.ToLower(step.Action) {
	case "actions/checkout":
		if other := with.Get("repository"); other != "" && with.Get("path") != "" {
			address := escape.ShellWord("https://github.com/" + other)
			return "git clone --depth 1 " + address + " " + escape.ShellWord(with.Get("path"))
		}
	case "pnpm/action-setup":
		var script string
		if version := with.Get("version"); exactVersion.MatchString(version) {
			script = "npm install --global pnpm@" + version
		}
		if install := with.Get("run_install"); install != "" && install != "false" {
			script += "\npnpm install"
		}
		return script
	case "ruby/setup-ruby":
		if with.Get("bundler-cache") == "true" {
			return inFolder("working-directory", "bundle install")
		}
	case "ramsey/composer-install", "php-actions/composer":
		return inFolder("working-directory", "composer install --no-interaction")
	case "pre-commit/action":
		return "pip install pre-commit\npre-commit install-hooks\npre-commit run " + cmp.Or(with.Get("extra_args"),
			"--all-files")
	case "astral-sh/ruff-action", "chartboost/ruff-action":
		return fmt.Sprintf("pip install ruff\nruff %s %s", cmp.Or(with.Get("args"), "check"),
			cmp.Or(with.Get("src"), "."))
	case "psf/black":
		return "pip install black\nblack --check " + cmp.Or(with.Get("src"), ".")
	case "golangci/golangci-lint-action":
		module, version := "github.com/golangci/golangci-lint/v2", cmp.Or(with.Get("version"), "latest")
		if strings.HasPrefix(version, "v1") {
			module = strings.TrimSuffix(module, "/v2")
		}
		return inFolder("working-directory",
			fmt.Sprintf("go install %s/cmd/golangci-lint@%s\ngolangci-lint run %s", module, version, with.Get("args")))
	case "taiki-e/install-action":
		if strings.Contains(step.ActionVersion+with.Get("tool"), "nextest") {
			return "cargo install --locked cargo-nextest"
		}
	}
	return ""
}
