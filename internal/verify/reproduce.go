package verify

import (
	"context"
	"path"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
	"autofixd/internal/verify/runner"
)

// findReproduction gives the reviewer the runner's short command if, tried in
// workspace, it shows the same failure, and otherwise the project's own.
func (t *trial) findReproduction(ctx context.Context, workspace job.Workspace, test runner.Test) error {
	t.verdict.Evidence.Reproduce = t.reproduction(t.settings.Commands.Dir, t.settings.Commands.Test)
	short := runner.Suite{Command: t.command(t.suite().ShortCommand(test))}
	if short.Command.Line == "" {
		return nil
	}
	short.Command.Dir = test.Dir
	report, err := short.Run(ctx, workspace, runner.Selection{})
	if result := report.ByKey()[test.Key]; result.Status == job.StatusFailed && gist(result) == gist(test) {
		t.verdict.Evidence.Reproduce = t.reproduction(test.Dir, short.Command.Line)
	}
	return err
}

// gist is the part of a failure that stays the same however the test is started.
func gist(test runner.Test) string {
	lines := strings.Split(numbers.ReplaceAllString(test.Output, ""), "\n")
	// pytest starts with the test's source, and marks the error with an E.
	return lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "E  ") }), 0)]
}

// reproduction takes the fix out of a checkout of its branch, then runs a test.
func (t *trial) reproduction(dir, test string) string {
	restore := []string{"git", "restore", "--source=" + t.commit[:min(len(t.commit), 12)], "--"}
	for _, name := range t.code.paths() {
		if strings.ContainsAny(name, `*?[\`) || strings.HasPrefix(name, ":") {
			name = ":(literal)" + name
		}
		restore = append(restore, escape.ShellWord(name))
	}
	steps := []string{strings.Join(restore, " ")}
	if build := t.settings.Commands.Build; build != "" {
		steps = append(steps, within(t.settings.Commands.Dir, build))
	}
	return strings.Join(append(steps, within(dir, test)), " && ")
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
