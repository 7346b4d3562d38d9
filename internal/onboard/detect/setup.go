package detect

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Fresh are the commands for a fresh clone, in which nothing is installed yet.
type Fresh struct {
	Commands
	Setup Command
}

// InFreshClone is Nearest with a command that installs the dependencies, and with
// test and lint changed to use what it installs.
func InFreshClone(repo fs.FS, dir string) Fresh {
	found := Fresh{Commands: Nearest(repo, dir)}
	in := folder{repo, found.Dir}
	python := in.first("pyproject.toml", "setup.py", "Pipfile", "requirements*.txt")
	switch pythonTests := strings.HasPrefix(found.Test.Line, "python3 "); {
	case in.first("go.mod") != "":
		found.Setup = Command{"go mod download", in.path("go.mod")}
	case in.first("package.json") != "" && !pythonTests:
		found.Setup = in.nodeSetup()
	case python != "" || pythonTests:
		found.Setup = in.pythonSetup(cmp.Or(python, found.Test.From), found.Commands)
		found.Test.Line, found.Lint.Line = inVenv(found.Test.Line), inVenv(found.Lint.Line)
	}
	return found
}

// above is first, in this folder or the nearest one above it that has a match.
func (f folder) above(patterns ...string) string {
	if found := f.first(patterns...); found != "" || f.dir == "." {
		return found
	}
	return folder{f.repo, path.Dir(f.dir)}.above(patterns...)
}

func (f folder) nodeSetup() Command {
	manager := f.packageManager()
	lock := f.above(map[string][]string{
		"npm": {"package-lock.json", "npm-shrinkwrap.json"}, "pnpm": {"pnpm-lock.yaml"}, "yarn": {"yarn.lock"}, "bun": {"bun.lock", "bun.lockb"},
	}[manager]...)
	switch {
	case lock == "" && manager == "npm":
		return Command{"npm install --no-package-lock", f.path("package.json")}
	case lock == "":
		return Command{manager + " install", f.path("package.json")}
	case manager == "npm":
		return Command{"npm ci", lock}
	case manager == "yarn" && f.above(".yarnrc.yml") != "":
		return Command{"yarn install --immutable", lock}
	}
	return Command{manager + " install --frozen-lockfile", lock}
}

var (
	installable = regexp.MustCompile(`(?m)^\[(?:project|tool\.poetry)\]`)
	testExtra   = regexp.MustCompile(`(?m)^(dev|test|tests|testing) *=`)
	// bareName needs no quotes in a shell.
	bareName = regexp.MustCompile(`^[\w./-]+$`)
)

// pythonSetup leaves an environment in .venv, whichever tool makes it.
func (f folder) pythonSetup(from string, commands Commands) Command {
	for _, tool := range []struct{ lock, line string }{
		{"uv.lock", "uv sync --frozen --all-extras"},
		{"poetry.lock", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"},
		{"pdm.lock", "pdm sync"},
		{"Pipfile.lock", "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"},
	} {
		if lock := f.first(tool.lock); lock != "" {
			return Command{tool.line, lock}
		}
	}
	var wanted []string
	for _, name := range []string{"requirements.txt", "requirements?dev.txt", "dev?requirements.txt", "requirements?test*.txt",
		"test?requirements.txt", "requirements/dev.txt", "requirements/test.txt"} {
		if file := strings.TrimPrefix(f.first(name), f.dir+"/"); bareName.MatchString(file) {
			wanted = append(wanted, "-r "+file)
		}
	}
	if project := f.read("pyproject.toml"); installable.MatchString(project) || f.first("setup.py") != "" {
		wanted = append(wanted, "-e "+withExtras(project))
	}
	for _, tool := range []string{"pytest", "ruff", "flake8"} {
		if slices.Contains(strings.Fields(commands.Test.Line+" "+commands.Lint.Line), tool) {
			wanted = append(wanted, tool)
		}
	}
	line := "python3 -m venv .venv"
	if len(wanted) > 0 {
		line += " && .venv/bin/pip install " + strings.Join(wanted, " ")
	}
	return Command{line, from}
}

// withExtras names the project to pip, with the extras that tests usually need.
func withExtras(pyproject string) string {
	_, table, _ := strings.Cut(pyproject, "[project.optional-dependencies]")
	table, _, _ = strings.Cut(table, "\n[")
	var extras []string
	for _, match := range testExtra.FindAllStringSubmatch(table, -1) {
		extras = append(extras, match[1])
	}
	if len(extras) == 0 {
		return "."
	}
	return "'.[" + strings.Join(extras, ",") + "]'"
}

func inVenv(line string) string {
	switch program, _, _ := strings.Cut(line, " "); program {
	case "":
		return ""
	case "make":
		return ". .venv/bin/activate && " + line
	case "flake8":
		return ".venv/bin/flake8 --extend-exclude .venv"
	}
	return ".venv/bin/" + line
}
