package detect

import (
	"regexp"
	"strings"
)

// kind is what a statement of the CI is for.
type kind int

const (
	// prepares is for what no rule knows: it makes something that a later check may need.
	prepares kind = iota
	// hostOnly sets up the CI's own machine, or only prints.
	hostOnly
	installs
	arrangesFiles
	builds
	lints
	tests
	releases
	needsContainer
	needsBrowser
	needsOutside
	needsValue
	readsGitState
)

// whyNot is empty for a kind that can run in the sandbox.
func (k kind) whyNot() string {
	return map[kind]string{
		needsContainer: "it needs containers or Nix",
		needsBrowser:   "it needs a browser",
		needsOutside:   "it needs a network or a running application",
		needsValue:     "it needs a secret, or a value that only the pipeline has",
		readsGitState:  "it asks git what has changed, and a fix is checked before it is committed",
	}[k]
}

func (k kind) isCheck() bool { return k == lints || k == tests }

// oneOf matches any of the words, which spaces divide, as a whole word.
func oneOf(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[\s/(@])(?:` + strings.Join(strings.Fields(words), "|") + `)(?:$|[\s@):;])`)
}

// program matches a call of one of the programs.
func program(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:\S*/)?(?:` + strings.Join(strings.Fields(names), "|") + `)(?:$| )`)
}

// partOfName matches one of the words as a part of a script's name, as "lint" is in "ci:lint-js".
func partOfName(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[ /:_-])(?:` + strings.Join(strings.Fields(words), "|") + `)(?:$|[ :._-])`)
}

var (
	hostWork = program(`sudo apt apt-get apk yum dnf brew systemctl service sysctl corepack nvm rustup chown
		add-apt-repository locale-gen docker-php-ext-\w+ pecl dockerize \S*wait-for\S* pg_isready`)
	onlyPrints = regexp.MustCompile(
		`\A(?:(?:(?:echo|printf|ls|cat|pwd|sleep|set|printenv|which|true|df|du|free|date|whoami)` +
			`(?: .*)?|env|\S+ (?:--version|-[vV]|-?version|env|info|list|freeze))(?:\n|\z))+\z`)
	writesFile = regexp.MustCompile(`>>? *[\w.]`)
	publishes  = regexp.MustCompile(
		`(?m)^(?:git|docker|podman|gem) push|^(?:gh|glab) release|^twine upload|^terraform apply|` +
			`^(?:rsync|scp) .*\S:|^aws s3 (?:sync|cp)|^(?:npx )?(?:firebase hosting|vercel|netlify|heroku|flyctl|cap)\b|` +
			`(?:^|[ :]|^\S*/)(?:deploy|publish|release|semantic-release|goreleaser)(?:$|[ :]|\.sh)`)
	// migrates includes Prisma's `migrate deploy`, which deploys nothing.
	migrates  = partOfName(`migrate migrations? generate codegen db setup prepare seed createdb psql mysql`)
	container = regexp.MustCompile(`(?im)(?:^|[\s(@{])(?:docker|podman|buildah|kubectl|helm|nix)(?:$|[\s_)}-])|jib:`)
	browser   = oneOf(`playwright cypress selenium\S* xvfb-run chromedriver test:system lhci karma wdio testcafe dusk`)
	outside   = oneOf(`curl wget gh glab aws gcloud ssh scp codecov coveralls sonar\S* snyk audit pip-audit govulncheck
		bundler?-audit safety lychee`)
	installer = regexp.MustCompile(`(?m)^(?:\S*/)?(?:` +
		`(?:npm|pnpm|yarn|bun)(?: -\S+(?: \S+)?)* (?:ci|i|install|add|global add|clean-install)|yarn(?: --\S+)*$|` +
		`(?:python\S* -m |uv )?pip\S* install|python\S* -m venv|virtualenv|pipx install|uv (?:sync|venv|tool install)|` +
		`(?:poetry|pdm|pipenv) (?:install|sync|config)|pre-commit install-hooks|go (?:mod download|get|install)|` +
		`cargo (?:fetch|install)|bundle(?:$| install| config| --)|gem install|composer (?:install|update|require|config)|` +
		`mix deps\.get|dotnet restore|git (?:clone|submodule)|(?:curl|wget) .*https://)`)
	fileWork   = program(`cp mv mkdir touch ln rm chmod sed tar unzip git echo printf cat`)
	testRunner = regexp.MustCompile(
		oneOf(`pytest unittest tox nox jest vitest mocha ava \S*rspec phpunit paratest pest nextest
		gotestsum ginkgo`).String() + `|(?:go|cargo|bun|artisan|dotnet|mix|manage(?:\.py)?) test\b|` +
			`(?:rails|rake) (?:\S+ )*test\b|node .*--test\b`)
	jvmBuild = program(`mvnw? gradlew?`)
	jvmTests = oneOf(`\S*:test test check build verify package install`)
	noTests  = regexp.MustCompile(`skipTests|test\.skip|-x test`)
	linter   = oneOf(`eslint prettier biome oxlint oxfmt tsc vue-tsc svelte-check stylelint knip ruff flake8 pylint mypy
		pyright black isort bandit yamllint shellcheck pre-commit gofmt goimports vet staticcheck golangci-lint clippy fmt
		rubocop standardrb brakeman phpstan phpcs psalm pint php-cs-fixer codespell --check`)
	testName = partOfName(`tests? specs? unit`)
	lintName = partOfName(
		`lint checks? typecheck types format formatting style validate verify analy[sz]e cs stan spotless\w*`)
	buildName = partOfName(`build compile`)
	flag      = regexp.MustCompile(` -\S+`)
)

// classify goes by a statement's own words first, and then by the scripts behind them.
func (s *statement) classify(behind string) {
	names := flag.ReplaceAllString(s.calls, "")
	s.purpose = purposeOf(s.calls, names, behind)
	s.kind = kindOf(*s, names, behind)
}

func kindOf(s statement, names, behind string) kind {
	own, all, purpose := s.calls, s.calls+"\n"+behind, s.purpose
	switch {
	case hostWork.MatchString(own), purpose == installs && strings.Contains(own, "/usr/local/bin"),
		strings.HasPrefix(own, "echo") && strings.Contains(s.line, "GITHUB_"),
		onlyPrints.MatchString(own) && !writesFile.MatchString(s.line):
		return hostOnly
	case publishes.MatchString(names) && !migrates.MatchString(names) && purpose != installs:
		return releases
	case purpose != installs && container.MatchString(all):
		return needsContainer
	case browser.MatchString(own), purpose != installs && browser.MatchString(behind):
		return needsBrowser
	case purpose != installs && (outside.MatchString(own) || strings.HasSuffix(s.line, "&")):
		return needsOutside
	case s.unknown:
		return needsValue
	case purpose != installs && gitState.MatchString(all):
		return readsGitState
	}
	return purpose
}

var gitState = regexp.MustCompile(`\bgit (diff|status)\b`)

func purposeOf(own, names, behind string) kind {
	switch {
	case installer.MatchString(own):
		return installs
	case gitState.MatchString(own):
		return lints
	case fileWork.MatchString(own) && !strings.Contains(own, "\n"):
		return arrangesFiles
	case testRunner.MatchString(own), jvmBuild.MatchString(own) && jvmTests.MatchString(names) &&
		!noTests.MatchString(own):
		return tests
	case linter.MatchString(own):
		return lints
	case testRunner.MatchString(behind):
		return tests
	case buildName.MatchString(names), jvmBuild.MatchString(own) && noTests.MatchString(own):
		return builds
	case lintName.MatchString(names):
		return lints
	case migrates.MatchString(names):
		return prepares
	case testName.MatchString(names):
		return tests
	case installer.MatchString(strings.ReplaceAll(behind, "\t", "")):
		return installs
	case linter.MatchString(behind):
		return lints
	}
	return prepares
}
