package detect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The sandbox differs from a CI's machine in three ways: toolchains are read-only, nothing
// is installed beyond them, and only setup has a network.

// inSandbox changes a line to install under the home folder, and to test all of the copy that it runs in.
func inSandbox(line string) string {
	for _, change := range [][2]string{
		{
			`^(?:npm (?:install|i|add)|pnpm (?:add|install)) (.*)(?:-g|--global)\b ?`,
			"npm install --global --prefix ~/.local $1",
		},
		{`^yarn global add `, "npm install --global --prefix ~/.local "},
		{`^(?:pipx|uv tool) install `, "pip install "},
		{`^(.*pip\S* install.*) --(?:user|system)\b`, "$1"},
		// An installed copy of the project would be tested in place of the fix.
		{`(pip\S* install(?: --\S+)*) (["']?\.(?:\[[\w,-]+\])?["']?)($| )`, "$1 -e $2$3"},
		{`(pip\S* install(?: --\S+)*) \S*dist/\S+`, "$1 -e ."},
		{`^bundle(?: install\b.*)?$`, gemsAtHome + " && bundle install"},
		{`^gem install `, "gem install --user-install --bindir ~/.local/bin "},
		{`^go get$`, "go mod download"},
		{` --(?:shard|partition)[ =]\S+`, ""},
	} {
		line = regexp.MustCompile(change[0]).ReplaceAllString(line, change[1])
	}
	return line
}

var buildsWheel = regexp.MustCompile(`^(?:python\S* (?:-m build|setup\.py bdist_wheel)|(?:uv|poetry) build)\b`)

// withoutUnusedWheels drops the build of a wheel that only an install reads, since inSandbox installs
// the copy instead. The build would leave a second copy of the code for linters to find.
func withoutUnusedWheels(all []statement) []statement {
	reads := func(s statement) bool { return strings.Contains(s.line, "dist/") }
	stillReads := func(s statement) bool { return strings.Contains(inSandbox(s.line), "dist/") }
	if !slices.ContainsFunc(all, reads) || slices.ContainsFunc(all, stillReads) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(s statement) bool { return buildsWheel.MatchString(s.calls) })
}

var (
	jvmCall = regexp.MustCompile(`^(?:\S+=\S+ )*(?:\S*/)?(mvnw?|gradlew?) `)
	fetcher = regexp.MustCompile(
		`(?m)^(?:\S*/)?(?:mvnw?|gradlew?|tox|nox|uvx|pipx run|bunx|\S+ dlx|npx (?:-y|--yes|\S+@)|go run \S+@)`)
	// generator may fetch an engine the first time, as Prisma's does.
	generator = partOfName(`generate codegen`)
)

// downloadsAsItRuns is true for a statement that setup must run once, while there is a network.
func downloadsAsItRuns(s statement) bool {
	return fetcher.MatchString(s.calls) || s.kind == prepares && generator.MatchString(s.calls)
}

func offline(line string) string { return jvmCall.ReplaceAllString(line, "${0}--offline ") }

// missingTools installs the package managers that the CI has from an action or its image.
func (p *pipeline) missingTools() (tools []statement) {
	for _, s := range p.taken {
		name, _, _ := strings.Cut(s.calls, " ")
		wanted, version, _ := strings.Cut(p.packageManagerOf(s.dir), "@")
		version, _, _ = strings.Cut(version, "+")
		if wanted != name || !exactVersion.MatchString(version) {
			version = "latest"
		}
		var line string
		switch name {
		case "yarn":
			if version[0] != '1' && version != "latest" {
				name = "@yarnpkg/cli-dist"
			}
			fallthrough
		case "pnpm", "bun":
			line = "npm install --global " + name + "@" + version
		case "uv", "uvx", "poetry", "pdm", "pipenv":
			line = "pip install " + strings.TrimSuffix(name, "x")
		}
		if line != "" && !p.installsTool(name) {
			tools = append(tools, statement{
				shellState: shellState{dir: p.dir}, line: line, kind: installs, from: s.from,
			})
		}
	}
	return tools
}

var exactVersion = regexp.MustCompile(`^\d[\w.-]*$`)

func (p *pipeline) packageManagerOf(dir string) string {
	return cmp.Or(folder{p.repo, dir}.manifest().PackageManager, folder{p.repo, "."}.manifest().PackageManager)
}

func (p *pipeline) installsTool(name string) bool {
	installed := regexp.MustCompile(`\b(?:install|i|add) (?:\S+ )*` + regexp.QuoteMeta(name) + `(?:$|[ @=<>~])`)
	return slices.ContainsFunc(p.taken, func(s statement) bool {
		return s.kind == installs && installed.MatchString(s.calls)
	})
}

// missingInstalls fetches the dependencies of tools that the CI leaves to fetch their own.
func (p *pipeline) missingInstalls() (missing []statement) {
	for _, s := range p.taken {
		in := folder{p.repo, s.dir}
		calls := s.calls + "\n" + in.behind(s.calls, 0)
		for _, tool := range []struct{ program, manifest, line string }{
			{"go golangci-lint", "go.mod", "go mod download"},
			{"cargo", "Cargo.toml", "cargo fetch"},
			{`uv\srun`, "uv.lock", "uv sync --frozen"},
		} {
			if s.kind != installs && oneOf(tool.program).MatchString(calls) && in.above(tool.manifest) != "" {
				state := shellState{dir: s.dir}
				missing = append(missing, statement{shellState: state, line: tool.line, kind: installs, from: s.from})
			}
		}
	}
	return missing
}
