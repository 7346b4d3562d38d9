package detect

import (
	"strings"
)

// maven runs the tests once in setup, since Maven fetches a plugin only when it first needs it.
func (f folder) maven() Fresh {
	program := "mvn"
	if f.first("mvnw") != "" {
		program = "./mvnw"
	}
	return f.project(f.first("pom.xml"), program+" -B test -Dmaven.test.failure.ignore=true", "", program+" -B -o test")
}

func (f folder) gradle() Fresh {
	program := "gradle"
	if f.first("gradlew") != "" {
		program = "./gradlew"
	}
	// Gradle skips tests that passed on the same inputs, unless their results are cleaned.
	return f.project(f.first("settings.gradle*", "build.gradle*"),
		program+" --no-daemon testClasses && ("+program+" --no-daemon --continue test || true)",
		"", program+" --no-daemon --offline --continue cleanTest test")
}

func (f folder) cargo() Fresh {
	lint := "cargo clippy --workspace --all-targets"
	if f.first("rustfmt.toml", ".rustfmt.toml") != "" {
		lint = "cargo fmt --all --check && " + lint
	}
	return f.project(f.first("Cargo.toml"), "cargo fetch", lint, "cargo test --workspace --no-fail-fast")
}

// gemsAtHome is needed because the toolchain's own folder of gems is read-only.
const gemsAtHome = "bundle config set --global path ~/gems"

func (f folder) bundler() Fresh {
	var lint, test string
	if f.first(".rubocop.yml") != "" {
		lint = "bundle exec rubocop"
	}
	rails := f.first("bin/rails") != ""
	switch {
	case f.first(".rspec", "spec/*_helper.rb", "spec/*_spec.rb") != "":
		test = "bundle exec rspec"
	case f.first("test/*.rb", "test/*/*.rb") == "":
	case rails:
		test = "bin/rails test"
	default:
		test = "bundle exec rake test"
	}
	found := f.project(f.first("Gemfile"), gemsAtHome+" && bundle install", lint, test)
	if rails && f.first("config/database.yml") != "" {
		found.Build = Command{"RAILS_ENV=test bin/rails db:create db:schema:load", f.path("config/database.yml")}
	}
	return found
}

func (f folder) composer() Fresh {
	var lint, test string
	if f.first("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon") != "" {
		lint = "vendor/bin/phpstan analyse --no-progress"
	}
	switch {
	case strings.Contains(f.read("composer.json"), `"pestphp/pest"`):
		test = "vendor/bin/pest"
	case f.first("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml") != "":
		test = "vendor/bin/phpunit"
	case f.composerScripts()["test"] != "":
		test = "composer test"
	}
	return f.project(f.first("composer.json"), "composer install --no-interaction", lint, test)
}

// project is zero unless the manifest, which from names, exists.
func (f folder) project(from, setup, lint, test string) Fresh {
	command := func(line string) Command {
		if from == "" || line == "" {
			return Command{}
		}
		return Command{line, from}
	}
	return Fresh{Commands: Commands{Dir: f.dir, Lint: command(lint), Test: command(test)}, Setup: command(setup)}
}
