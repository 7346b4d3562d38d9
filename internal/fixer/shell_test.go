package fixer_test

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
)

func TestLongOutputKeepsItsStartAndEnd(t *testing.T) {
	const long = "echo first; yes é | head -n 50000; echo last"
	for _, test := range []struct {
		command     string
		asked, most int
	}{
		{long, 0, 16 << 10},
		{long, 2000, 2000},
		{long, 1, 1 << 10},
		{long, 1 << 30, 64 << 10},
		{"(" + long + ") >&2; echo short", 2000, 2000},
		{"(" + long + ") >&2; " + long, 2000, 2000},
	} {
		b := scripted(t, model.ShellWithin(0, test.asked, test.command))
		b.fix()
		text := b.lastRequest().Outputs[0].Text()
		wantPhrases(t, text, "first\n", "bytes left out", "last\n")
		if len(text) > test.most || len(text) < test.most-100 {
			t.Errorf("asked for %d bytes and got %d", test.asked, len(text))
		}
	}
}

func TestModelMayOnlyShortenTheTimeout(t *testing.T) {
	for asked, want := range map[int64]time.Duration{
		0: time.Minute, -1: time.Minute, 5000: 5 * time.Second, 600_000: time.Minute, math.MaxInt64: time.Minute,
	} {
		b := scripted(t, model.ShellWithin(asked, 0, "slow"))
		b.settings.CommandTimeout = time.Minute
		b.fakeRun = func(context.Context) (job.Output, error) { return job.Output{Stdout: "so far", TimedOut: true}, nil }
		b.fix()
		output := b.lastRequest().Outputs[0]
		wantPhrases(t, output.Text(), "so far", "stopped after "+want.String())
		if b.ran[0].Timeout != want || !output.TimedOut {
			t.Errorf("asked for %d ms: ran %+v and sent %+v", asked, b.ran[0], output)
		}
	}
}

func TestCommandPolicy(t *testing.T) {
	for why, commands := range map[string][]string{
		"write to git": {
			"git commit -am x", "git add .", "git -C sub -c a=b push origin HEAD", "cd x && git stash", "git checkout -b fix",
			"git branch fix", "git config user.name x", "git remote add a b", "git restore --staged a", "git reset --hard",
			"echo $(git 'commit')", `bash -lc "git commit"`, "A=1 env B=2 /usr/bin/git rebase main", "ls | xargs -n 1 git rm",
		},
		"the forge": {"gh pr create", "timeout 5s glab mr list", "if true; then tea issues; fi"},
		"already installed": {
			"npm install x", "npm --prefix web ci", "yarn", "pnpm add x", "bun i", "pip3 install x", "python3.12 -m pip install x",
			".venv/bin/pip install x", "uv pip install x", "uv add x", "go get x", "go install x@latest", "go mod download",
			"sudo apt-get -y install x", "cargo add x", "bundle install", "composer require x",
		},
		"write_file": {"echo \x00", "echo " + strings.Repeat("x", 200<<10)},
		"": {
			"git diff", "git --no-pager log -5", "git status", "git blame a.go", "git show HEAD:a.go > a.go", "git grep commit",
			"git branch -a", "git branch --contains abc", "git stash list", "git config --get user.name", "git remote -v",
			"git restore a.go", "git checkout HEAD -- a.go", "git", "npm test", "npm test -- install", "npm run update", "npx vitest run",
			"yarn test", "yarn --version", "go test ./...", "go install ./cmd/x", "go mod graph", "python -m pytest", "uv run pytest", "pip list",
			"bundle exec rspec", "command -v gh", "./bin/hub", "grep -r 'npm install' .", "echo git commit", "# git push",
			"cat <<'EOF'\ngit commit\nEOF", "$TOOL install", "A=1", "env", `""`, "if (", "",
		},
	} {
		b := scripted(t, model.Shell(commands...))
		b.fakeRun = func(context.Context) (job.Output, error) { return job.Output{}, nil }
		b.fix()
		for i, output := range b.lastRequest().Outputs {
			if !strings.Contains(output.Stderr, why) || (output.ExitCode == 0) != (why == "") {
				t.Errorf("%.50q: got %+v, want %q", commands[i], output, why)
			}
		}
		if why != "" && len(b.ran) > 0 {
			t.Errorf("ran %v", b.ran)
		}
	}
}
