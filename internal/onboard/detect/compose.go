package detect

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/onboard/ci"
	"autofixd/internal/text/escape"
)

// andThen joins the steps of one command, each on a line of its own.
const andThen = " &&\n"

// The CI installs into its machine's Python. Here that is read-only, and in the repository linters would find it.
const (
	makeVenv  = "python3 -m venv ~/venv"
	enterVenv = ". ~/venv/bin/activate"
)

// script is one of the config's commands in the making.
type script struct {
	lines, files []string
	// done has the folder and words of each line, so that two jobs' install counts once.
	done []string
}

func (s *script) command(first ...string) Command {
	if len(s.lines) == 0 {
		return Command{}
	}
	return Command{strings.Join(append(first, s.lines...), andThen), strings.Join(distinct(s.files), ", ")}
}

// commands sorts the statements that were taken into setup, build, lint and test.
func (p *pipeline) commands(manifests Fresh) Fresh {
	found := Fresh{Commands: Commands{Dir: p.dir}, Env: p.sharedEnv()}
	var setup, warmUp, build, lint, test script
	add := func(to *script, s statement, line string) {
		key := s.dir + " " + sameInstall.ReplaceAllString(line, "$1$2$3 install")
		if !slices.Contains(to.done, key) {
			file, _, _ := strings.Cut(s.from, ",")
			to.lines, to.files = append(to.lines, p.standalone(s, line, found.Env)), append(to.files, file)
			to.done = append(to.done, key)
		}
	}
	for _, s := range slices.Concat(p.missingTools(), p.missingInstalls(), withoutUnusedWheels(p.taken)) {
		line := inSandbox(s.line)
		switch s.kind {
		case installs, arrangesFiles:
			add(&setup, s, line)
			continue
		case lints:
			add(&lint, s, offline(line))
		case tests:
			add(&test, s, offline(line))
		default:
			add(&build, s, offline(line))
		}
		if s.kind.isCheck() {
			found.Checks = append(found.Checks, Check{
				Line: s.line, From: s.from, IsTest: s.kind == tests, calls: s.calls, dir: s.dir,
			})
		}
		if downloadsAsItRuns(s) {
			add(&warmUp, s, line+" || true")
		}
	}
	var start, enter []string
	if slices.ContainsFunc(p.taken, func(s statement) bool { return pythonPrograms.MatchString(s.calls) }) {
		start, enter = []string{makeVenv, enterVenv}, []string{enterVenv}
	}
	setup.lines, setup.files = append(setup.lines, warmUp.lines...), append(setup.files, warmUp.files...)
	// Where the CI installs nothing, its image or cache has done so.
	if manifests.Setup.Line != "" && (len(test.lines) == 0 || len(setup.lines) == 0 && enter == nil) {
		add(&setup, statement{shellState: shellState{dir: p.dir}, from: manifests.Setup.From}, manifests.Setup.Line)
	}
	found.Setup, found.Build = setup.command(start...), build.command(enter...)
	found.Lint, found.Test = lint.command(enter...), test.command(enter...)
	if found.Test.Line == "" {
		found.Build, found.Test = cmp.Or(found.Build, manifests.Build), manifests.Test
	}
	return found
}

// sharedEnv has the variables for every command: those of the tests, and those on which the other statements agree.
func (p *pipeline) sharedEnv() (shared ci.Variables) {
	for _, ofTests := range []bool{false, true} {
		for _, s := range slices.Backward(p.taken) {
			if (s.kind == tests) == ofTests && s.kind != installs {
				shared = shared.With(s.env...)
			}
		}
	}
	return shareable(shared)
}

// shareable leaves out the variables that would change how setup installs, or are the sandbox's to set.
func shareable(all ci.Variables) ci.Variables {
	return slices.DeleteFunc(all, func(each ci.Variable) bool { return notShared.MatchString(each.Name) })
}

var (
	notShared   = regexp.MustCompile(`^(NODE_ENV|PATH|HOME|TMPDIR|GIT_\w+)$`)
	sameInstall = regexp.MustCompile(`^(?:(npm|pnpm|bun) (?:ci|i|install)|(yarn)(?: install)?)(?: --[\w=-]+)*$` +
		`|^(npm install --global .*)@[\w.]+$`)
	// loose is a line that `&&` would bind to only in part.
	loose = regexp.MustCompile(`\|\||;|&&`)
)

// standalone is line with the folder and the variables that it had in its script.
func (p *pipeline) standalone(s statement, line string, shared ci.Variables) string {
	var before []string
	if s.dir != p.dir {
		relative, _ := filepath.Rel(p.dir, s.dir)
		before = append(before, "cd "+escape.ShellWord(relative))
	}
	for _, variable := range s.env {
		value, set := shared.Lookup(variable.Name)
		if (!set || value != variable.Value) && !strings.HasPrefix(variable.Name, "GIT_") {
			before = append(before, "export "+variable.Name+"="+escape.ShellWord(variable.Value))
		}
	}
	before = append(before, s.prelude...)
	// Without this `lint | tee log` could never fail.
	if s.kind.isCheck() && s.piped {
		before = append(before, "set -o pipefail")
	}
	if len(before) > 0 && loose.MatchString(line) {
		line = "{ " + line + "; }"
	}
	if len(before) > 0 || loose.MatchString(line) {
		return "(" + strings.Join(append(before, line), " && ") + ")"
	}
	return line
}
