package verify

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
	"autofixd/internal/verify/runner"
)

// findReproduction gives the reviewer the runner's short command if, tried in
// workspace, it shows the same failure, and otherwise the project's own.
func (t *trial) findReproduction(ctx context.Context, workspace job.Workspace, test runner.Test) error {
	t.setReproduction(t.settings.Commands.Dir, t.settings.Commands.Test)
	short := runner.Suite{Command: t.command(t.suite().ShortCommand(test))}
	if short.Command.Line == "" {
		return nil
	}
	short.Command.Dir = test.Dir
	report, err := short.Run(ctx, workspace, runner.Expecting(test))
	if result := report.ByKey()[test.Key]; result.Status == job.StatusFailed && gist(result) == gist(test) {
		t.setReproduction(test.Dir, short.Command.Line)
	}
	return err
}

// gist is the part of a failure that stays the same however the test is started.
func gist(test runner.Test) string {
	lines := strings.Split(numbers.ReplaceAllString(test.Output, ""), "\n")
	// pytest starts with the test's source, and marks the error with an E.
	return lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "E  ") }), 0)]
}

// setReproduction is for a checkout of the fix's branch.
func (t *trial) setReproduction(dir, test string) {
	evidence := &t.verdict.Evidence
	evidence.FixFiles, evidence.FailingCommand = t.code.paths(), within(dir, test)
	if build := t.settings.Commands.Build; build != "" {
		evidence.FailingCommand = within(t.settings.Commands.Dir, build) + " && " + evidence.FailingCommand
	}
	diff := fmt.Sprintf("git diff-tree -p --binary %.12s HEAD --", t.commit)
	for _, name := range evidence.FixFiles {
		if strings.ContainsAny(name, `*?[\`) || strings.HasPrefix(name, ":") {
			name = ":(literal)" + name
		}
		diff += " " + escape.ShellWord(name)
	}
	evidence.Reproduce = withoutFix(diff+` | git apply "$@"`, evidence.FailingCommand)
}

// ReproduceWithPatch is for the checkout at root, once the patch in a file is applied there.
func ReproduceWithPatch(evidence job.Evidence, root, patch string) string {
	if evidence.FailingCommand == "" {
		return ""
	}
	apply := "git -C " + escape.ShellWord(root) + ` apply "$@"`
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	for _, name := range evidence.FixFiles {
		apply += " " + escape.ShellWord("--include="+literal.Replace(name))
	}
	return withoutFix(apply+" "+escape.ShellWord(patch), "cd "+escape.ShellWord(root)+" && "+evidence.FailingCommand)
}

// ownEnvironment enters a virtual environment in the sandbox's home. A person has one of their own instead.
var ownEnvironment = regexp.MustCompile(`(?:\.|source) ~/\S+/bin/activate &&\s*`)

// withoutFix runs a command between taking a patch out and putting it back, which Ctrl-C does not
// prevent. Git applies all of a patch or nothing, so a person's own edits are never lost.
func withoutFix(apply, command string) string {
	command = ownEnvironment.ReplaceAllString(command, "")
	return "(fix() { " + apply + "; }; fix -R && trap fix EXIT && trap exit INT && " + command + ")"
}

// within makes a command line one link of an && chain, run in a folder.
func within(dir, line string) string {
	line = strings.TrimSpace(line)
	if strings.ContainsAny(line, ";|#\n") || strings.Contains(line, "cd ") {
		line = "sh -c " + escape.ShellWord(line)
	}
	dir = path.Clean(dir)
	if dir != "." {
		line = "(cd " + escape.ShellWord("./"+dir) + " && " + line + ")"
	}
	return line
}
