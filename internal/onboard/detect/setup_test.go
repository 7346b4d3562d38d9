package detect

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestCommandsForAFreshClone(t *testing.T) {
	const scripts = `package.json={"scripts":{"test":"vitest"}}`
	const venv = "python3 -m venv .venv && .venv/bin/pip install "
	for _, test := range []struct{ dir, files, want string }{
		{".", "go.mod|" + scripts, "go mod download; go vet ./...; go test ./..."},
		{".", scripts, "npm install --no-package-lock; ; npm run test"},
		{".", scripts + "|package-lock.json", "npm ci; ; npm run test"},
		{"web", "web/" + scripts + "|pnpm-lock.yaml", "pnpm install --frozen-lockfile; ; pnpm run test"},
		{".", scripts + "|yarn.lock", "yarn install --frozen-lockfile; ; yarn run test"},
		{".", scripts + "|yarn.lock|.yarnrc.yml", "yarn install --immutable; ; yarn run test"},
		{".", scripts + "|bun.lock", "bun install --frozen-lockfile; ; bun run test"},
		{".", "pyproject.toml=[tool.ruff]|uv.lock|test_a.py", "uv sync --frozen --all-extras; .venv/bin/ruff check .; .venv/bin/python3 -m pytest"},
		{".", "pyproject.toml=[project]\n[project.optional-dependencies]\ndocs = []\ntest = []\n[tool.x]\ndev = 1|tests/test_a.py|package.json={}",
			venv + "-e '.[test]' pytest; ; .venv/bin/python3 -m pytest"},
		{"api", "api/manage.py|api/requirements.txt|api/requirements-dev.txt|api/.flake8",
			venv + "-r requirements.txt -r requirements-dev.txt flake8; .venv/bin/flake8 --extend-exclude .venv; .venv/bin/python3 manage.py test"},
		{".", "pom.xml|mvnw|" + scripts, "./mvnw -B test -Dmaven.test.failure.ignore=true; ; ./mvnw -B -o test"},
		{".", "build.gradle.kts", "gradle --no-daemon testClasses && (gradle --no-daemon --continue test || true); ; " +
			"gradle --no-daemon --offline --continue cleanTest test"},
		{".", "Cargo.toml|Makefile=test:", "cargo fetch; cargo clippy --workspace --all-targets; cargo test --workspace --no-fail-fast"},
		{".", "Cargo.toml|.rustfmt.toml",
			"cargo fetch; cargo fmt --all --check && cargo clippy --workspace --all-targets; cargo test --workspace --no-fail-fast"},
		{".", "Gemfile|.rspec|.rubocop.yml|" + scripts, gemsAtHome + " && bundle install; bundle exec rubocop; bundle exec rspec"},
		{".", "Gemfile|" + scripts, "npm install --no-package-lock; ; npm run test"},
		{".", "composer.json|phpunit.xml.dist", "composer install --no-interaction; ; vendor/bin/phpunit"},
		{".", "manage.py|uv.lock|pyproject.toml=dev = ['pytest']", "uv sync --frozen --all-extras; ; .venv/bin/python3 manage.py test"},
		{".", "Makefile=test:", "; ; make test"},
	} {
		repo := fstest.MapFS{}
		for file := range strings.SplitSeq(test.files, "|") {
			name, content, _ := strings.Cut(file, "=")
			repo[name] = &fstest.MapFile{Data: []byte(content)}
		}
		found := InFreshClone(repo, test.dir)
		if got := found.Setup.Line + "; " + found.Lint.Line + "; " + found.Test.Line; got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.files, got, test.want)
		}
	}
}
