package guard

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// class is one kind of file that no fix may touch.
type class struct {
	name string
	// globs are in lower case and apply at any depth. A leading slash keeps
	// one to the root, where the same name further down is ordinary source.
	globs string
}

func builtIn() []class {
	return []class{
		{"CI configuration", `*.gitlab-ci*.{yml,yaml} .gitlab-ci/** .gitlab/** .github/** .gitea/** .forgejo/**
			.circleci/** .buildkite/** .ci/** ci/**/*.{yml,yaml,sh} .teamcity/** .tekton/** .semaphore/** .woodpecker/**
			.{travis,drone,woodpecker,cirrus,appveyor}.{yml,yaml} .drone.{star,jsonnet} appveyor.yml jenkinsfile jenkinsfile.* *.jenkinsfile
			{azure-pipelines,bitbucket-pipelines,cloudbuild,buildspec}*.{yml,yaml} .azure-pipelines/** renovate.{json,json5} .renovaterc*`},
		{"a git hook or git's configuration",
			`.git/** .husky/** .huskyrc* .githooks/** .lefthook/** {,.}lefthook*.{yml,yaml,toml,json}
			.pre-commit-{config,hooks}.{yml,yaml} .lintstagedrc* lint-staged.config.* .overcommit.yml .gitmodules .gitattributes .lfsconfig`},
		{"a dependency manifest or lock file", `go.{mod,sum,work,work.sum} vendor/modules.txt
			package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-{lock,workspace}.yaml .pnpmfile.cjs bun.{lock,lockb} bunfig.toml
			deno.{json,jsonc,lock} .npmrc .yarnrc .yarnrc.yml .yarn/**
			pyproject.toml setup.py setup.cfg *requirements*.{txt,in} requirements/*.{txt,in} constraints*.txt pipfile pipfile.lock {poetry,uv,pdm,pixi}.lock
			{uv,pixi}.toml pylock*.toml pip.conf environment.{yml,yaml}
			gemfile gemfile.lock *.gemspec cargo.{toml,lock} .cargo/** composer.{json,lock} mix.{exs,lock}
			pom.xml .mvn/** mvnw *.gradle *.gradle.kts gradle.{properties,lockfile} gradle/wrapper/** *.versions.toml gradlew build.sbt
			*.{csproj,fsproj,vbproj} directory.{build,packages}.{props,targets} packages.{config,lock.json} nuget.config
			package.{swift,resolved} podfile podfile.lock pubspec.{yaml,lock} conanfile.{txt,py} vcpkg.json flake.{nix,lock}
			.tool-versions {,.}mise.toml .nvmrc .{node,python,ruby}-version rust-toolchain{,.toml}`},
		{"lint or test configuration", `.golangci.{yml,yaml,toml,json} staticcheck.conf
			.eslintrc* .eslintignore eslint.config.* .oxlintrc.json biome.{json,jsonc} .prettierrc* .prettierignore prettier.config.*
			.stylelintrc* stylelint.config.* tsconfig*.json jsconfig.json .babelrc* babel.config.*
			{jest,vitest,vite,playwright,cypress,ava}.config.* {jest,vitest}.setup.* vitest.workspace.* karma.conf.* .mocharc* .nycrc* .c8rc*
			{,.}pytest.{ini,toml} conftest.py tox.ini noxfile.py .coveragerc .flake8 {,.}ruff.toml {,.}pylintrc {,.}mypy.ini pyrightconfig.json
			.rubocop*.yml .rspec phpunit*.xml{,.dist} phpstan*.neon{,.dist} psalm.xml {,.}phpcs.xml{,.dist} {,.}{clippy,rustfmt}.toml
			checkstyle.xml detekt.yml .swiftlint.yml .credo.exs analysis_options.yaml .clang-tidy .shellcheckrc .editorconfig`},
		{"a file that decides what the build and the tests run",
			`makefile gnumakefile makefile.{am,in,inc,common} *.mk {,.}justfile taskfile.{yml,yaml} rakefile
			magefile.go cmakelists.txt turbo.json nx.json`},
		{
			"instructions for agents",
			`{agents,agents.override,claude,claude.local,gemini}.md skill.md /skills/** .agents/** .claude/** .codex/** .grok/** .opencode/** opencode.json* .cursor/** .cursorrules .mcp.json`,
		},
		{"an environment file", `.env*`},
		{"the list of code owners", `codeowners`},
	}
}

// protects says what kind of protected file a path is, if it is one.
func (r Rules) protects(file string) (kind string, protected bool) {
	file = strings.ToLower(file)
	if matchesSetting(r.Protected, file) {
		return "listed under protected in the config", true
	}
	if matchesSetting(r.Unprotected, file) {
		return "", false
	}
	if slices.ContainsFunc(r.Scripts, func(script string) bool { return strings.EqualFold(script, file) }) {
		return "a script that the checks run", true
	}
	for _, class := range builtIn() {
		for glob := range strings.FieldsSeq(class.globs) {
			glob, rooted := strings.CutPrefix(glob, "/")
			if !rooted {
				glob = "**/" + glob
			}
			if doublestar.MatchUnvalidated(glob, file) {
				return class.name, true
			}
		}
	}
	return "", false
}

// matchesSetting reads globs as .gitignore does: one with no slash applies at
// any depth, and one that matches a folder covers what is in it.
func matchesSetting(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.ToLower(glob)
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}
