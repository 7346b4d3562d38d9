package detect

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// fromManifests is Nearest with a command that installs the dependencies, and with
// test and lint changed to use what it installs.
func fromManifests(repo fs.FS, dir string) Fresh {
	for above := dir; ; above = path.Dir(above) {
		if found := (folder{repo, above}).fresh(); found.Test.Line != "" {
			return found
		}
		if above == "." {
			return folder{repo, dir}.fresh()
		}
	}
}

func (f folder) fresh() Fresh {
	found := Fresh{Commands: In(f.repo, f.dir)}
	if f.first("go.mod") != "" {
		found.Setup = Command{"go mod download", f.path("go.mod")}
		return found
	}
	// Beside these a package.json is mostly for the pages' scripts.
	for _, server := range []Fresh{f.maven(), f.gradle(), f.bundler(), f.composer()} {
		if server.Test.Line != "" {
			return server
		}
	}
	python := f.first("pyproject.toml", "setup.py", "Pipfile", "requirements*.txt")
	pythonTests := strings.HasPrefix(found.Test.Line, "python3 ")
	switch {
	case f.first("Cargo.toml") != "" && !pythonTests && f.node().Test.Line == "":
		return f.cargo()
	case f.first("package.json") != "" && !pythonTests:
		found.Setup = f.nodeSetup()
	case python != "" || pythonTests:
		found.Setup = f.pythonSetup(cmp.Or(python, found.Test.From), found.Commands)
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
		"npm": {"package-lock.json", "npm-shrinkwrap.json"}, "pnpm": {"pnpm-lock.yaml"}, "yarn": {"yarn.lock"},
		"bun": {"bun.lock", "bun.lockb"},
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
	for _, name := range []string{"requirements.txt", "requirements?dev.txt", "dev?requirements.txt",
		"requirements?test*.txt",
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
