// Package detect finds a project's commands from its CI and its manifests. It runs nothing.
package detect

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Command is a shell command, and the file that gave it away. It is zero if none was found.
type Command struct{ Line, From string }

// Commands are a project's, and run in Dir.
type Commands struct {
	// Dir is relative to the repository's root; "." for the root itself.
	Dir        string
	Test, Lint Command
}

// Nearest returns the commands of dir, or of the nearest folder above it that has tests.
func Nearest(repo fs.FS, dir string) Commands {
	for above := dir; ; above = path.Dir(above) {
		if found := In(repo, above); found.Test.Line != "" {
			return found
		}
		if above == "." {
			return In(repo, dir)
		}
	}
}

// In returns the commands of the project in dir. A language's own runner comes
// before make, whose targets often install things or start containers.
func In(repo fs.FS, dir string) Commands {
	in := folder{repo, dir}
	var found Commands
	for _, language := range []Commands{in.golang(), in.node(), in.python()} {
		if language.Test.Line != "" {
			found = language
			break
		}
		found.Lint = cmp.Or(found.Lint, language.Lint)
	}
	return Commands{
		Dir: dir, Test: cmp.Or(found.Test, in.target("test"), in.target("check")),
		Lint: cmp.Or(found.Lint, in.target("lint")),
	}
}

type folder struct {
	repo fs.FS
	dir  string
}

func (f folder) path(name string) string { return path.Join(f.dir, name) }

func (f folder) read(name string) string {
	content, _ := fs.ReadFile(f.repo, f.path(name))
	return strings.TrimPrefix(string(content), "\uFEFF")
}

// first returns the path of the first file that matches one of patterns, or "".
func (f folder) first(patterns ...string) string {
	within, err := fs.Sub(f.repo, f.dir)
	if err != nil {
		return ""
	}
	for _, pattern := range patterns {
		if matches, _ := fs.Glob(within, pattern); len(matches) > 0 {
			return f.path(matches[0])
		}
	}
	return ""
}

func (f folder) golang() Commands {
	from := f.first("go.mod")
	if from == "" {
		return Commands{}
	}
	return Commands{Test: Command{"go test ./...", from}, Lint: Command{"go vet ./...", from}}
}

type manifest struct {
	PackageManager string
	Scripts        map[string]string
}

// manifest is as much of package.json as can be read.
func (f folder) manifest() (m manifest) {
	_ = json.Unmarshal([]byte(f.read("package.json")), &m)
	return m
}

func (f folder) node() (found Commands) {
	scripts, manager, from := f.manifest().Scripts, f.packageManager(), f.path("package.json")
	switch {
	// The second is what `npm init` writes.
	case scripts["test"] != "" && !strings.Contains(scripts["test"], "no test specified"):
		found.Test = Command{manager + " run test", from}
	case manager == "bun" && f.first("package.json") != "":
		found.Test = Command{"bun test", from}
	}
	if scripts["lint"] != "" {
		found.Lint = Command{manager + " run lint", from}
	}
	return found
}

// packageManager looks upwards, since a workspace has its lock file at the top.
func (f folder) packageManager() string {
	named, _, _ := strings.Cut(f.manifest().PackageManager, "@")
	switch {
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, named):
		return named
	case f.first("pnpm-lock.yaml") != "":
		return "pnpm"
	case f.first("yarn.lock") != "":
		return "yarn"
	case f.first("bun.lock", "bun.lockb") != "":
		return "bun"
	case f.first("package-lock.json") != "" || f.dir == ".":
		return "npm"
	}
	return folder{f.repo, path.Dir(f.dir)}.packageManager()
}

var pytestDjango = regexp.MustCompile(`pytest[-_]django|\[(tool[.:])?pytest`)

func (f folder) python() (found Commands) {
	settings := f.read("pyproject.toml") + f.read("setup.cfg") + f.read("tox.ini")
	marker := f.first("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt")
	pytest := f.first("pytest.ini", "conftest.py", "test*/conftest.py")
	tests := f.first("test_*.py", "*_test.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py")
	switch django := f.first("manage.py"); {
	// pytest alone cannot run a Django project.
	case django != "" && pytest == "" && !pytestDjango.MatchString(settings+f.read("requirements.txt")):
		found.Test = Command{"python3 manage.py test", django}
	// A folder of tests is not a project: they run from the folder above.
	case marker == "" && f.dir != "." && strings.HasPrefix(path.Base(f.dir), "test"):
	case pytest != "" || tests != "" || strings.Contains(settings, "pytest"):
		found.Test = Command{"python3 -m pytest", cmp.Or(marker, pytest, tests)}
	}
	if from := f.first("ruff.toml", ".ruff.toml"); from != "" || strings.Contains(settings, "[tool.ruff") {
		found.Lint = Command{"ruff check .", cmp.Or(from, marker)}
	} else if from := f.first(".flake8"); from != "" || strings.Contains(settings, "[flake8]") {
		found.Lint = Command{"flake8", cmp.Or(from, marker)}
	}
	return found
}

func (f folder) target(name string) Command {
	from := f.first("GNUmakefile", "makefile", "Makefile")
	rule := regexp.MustCompile(`(?m)^(?:[\w./-]+ +)*` + name + `(?: +[\w./-]+)* *::?(?:[^=:]|$)`)
	if from == "" || !rule.MatchString(f.read(path.Base(from))) {
		return Command{}
	}
	return Command{"make " + name, from}
}
