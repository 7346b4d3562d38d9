package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

// maxCalls bounds the calls of runners that are read from one command.
const maxCalls = 10_000

// Suite is a project's test command.
type Suite struct {
	Command job.Command
	// JUnit holds globs, relative to the command's folder, of the reports that
	// it writes. With any, no hooks are used.
	JUnit []string
}

// Run runs the suite, or a selection of it. An error means that the sandbox
// broke or the context ended; whatever the tests do is in the report.
func (s Suite) Run(ctx context.Context, workspace job.Workspace, only Selection) (Results, error) {
	report, err := s.run(ctx, workspace, only)
	paths := Relative(workspace)
	report.Fault, report.Output = paths.Replace(report.Fault), paths.Replace(report.Output)
	for i := range report.Tests {
		test := &report.Tests[i]
		test.Name, test.Output = paths.Replace(test.Name), paths.Replace(test.Output)
	}
	report.numberRepeats()
	return report, err
}

func (s Suite) run(ctx context.Context, workspace job.Workspace, only Selection) (Results, error) {
	if len(s.JUnit) > 0 {
		return s.runForJUnit(ctx, workspace)
	}
	report, crashed, err := s.runHooked(ctx, workspace, only)
	if err == nil {
		err = s.resumeGo(ctx, workspace, only, &report, crashed)
	}
	return report, err
}

// call is one start of a runner, as its hook left it.
type call struct {
	runner string
	// root is the repository's real path, and files is what the run left in it.
	root  string
	files fs.FS
	// dir is where the runner ran, from the root. exit is its exit code, and empty if it did not end.
	dir, exit string
	report    []byte
	// modules says where the project's packages are, and log is what else the runner wrote. Few hooks leave them.
	modules, log string
	// output is the whole command's.
	output string
}

// unit makes a path that a runner reported relative to the repository.
func (c call) unit(file string) string {
	if relative, err := filepath.Rel(c.root, file); err == nil {
		return relative
	}
	return file
}

// findings are what one call's report says.
type findings struct {
	tests []Test
	fault string
	// crashed lists the Go packages that ended before all their tests had run.
	crashed []string
}

func (s Suite) runHooked(ctx context.Context, workspace job.Workspace, only Selection) (Results, []string, error) {
	root, err := filepath.EvalSymlinks(workspace.Dir)
	if err != nil {
		return Results{}, nil, err
	}
	temp, err := os.OpenRoot(workspace.Temp)
	if err != nil {
		return Results{}, nil, err
	}
	defer temp.Close()

	folder := "hooks-" + rand.Text()[:8]
	extra := map[string]string{"root": root, "go-flags": only.goFlags(), "go-skip": anyOf(only.goSkip)}
	for _, unit := range only.units {
		extra["only"] += filepath.Join(root, unit) + "\n"
	}
	if err := install(temp, folder, extra); err != nil {
		return Results{}, nil, fmt.Errorf("writing the test runners' hooks: %w", err)
	}
	command := s.Command
	command.Line = fmt.Sprintf(`hooks=%s; . "$hooks/env.sh"; %s`,
		escape.ShellWord(filepath.Join(workspace.Temp, folder)), command.Line)
	output, err := workspace.Shell.Run(ctx, command)
	if err != nil {
		return Results{}, nil, err
	}

	repository, err := os.OpenRoot(root)
	if err != nil {
		return Results{}, nil, err
	}
	defer repository.Close()
	run := hookedRun{Results: newReport(output), files: &reader{temp, maxReportBytes}}
	run.root, run.repository = root, repository.FS()
	for number := 1; number <= maxCalls; number++ {
		name := path.Join(folder, "calls", strconv.Itoa(number))
		if _, err := temp.Lstat(name); err != nil {
			break
		}
		run.unreadable(run.readCall(name))
	}
	hooked := len(run.Tests)
	run.Selective = len(run.Runners) > 0
	for _, runner := range runners {
		run.Selective = run.Selective && (!runner.runsAll || !slices.Contains(run.Runners, runner.name))
		if runner.junit == "" {
			continue
		}
		files, _ := fs.Glob(temp.FS(), path.Join(folder, runner.junit))
		for _, file := range files {
			found, err := run.readJUnit(run.files, runner.name, file, s.Command.Dir, root)
			run.unreadable(err)
			run.Selective = run.Selective && !found
		}
	}
	// A hook lets no red test fail the command, so only the other runners' tests can explain its exit code.
	run.explainExit(run.Tests[hooked:])
	return run.Results, run.crashed, nil
}

type hookedRun struct {
	Results
	files      *reader
	root       string
	repository fs.FS
	crashed    []string
}

func (r *hookedRun) readCall(folder string) error {
	var failed error
	text := func(name string) string {
		content, err := r.files.read(path.Join(folder, name))
		failed = errors.Join(failed, err)
		return strings.TrimSpace(string(content))
	}
	runner, fault := runnerNamed(text("runner")), text("fault")
	c := call{runner: runner.name, root: r.root, files: r.repository, exit: text("exit"), output: r.Output}
	c.dir, c.modules, c.log = c.unit(text("dir")), text("modules"), text("log")
	report, err := r.files.read(path.Join(folder, "report"))
	if err := errors.Join(failed, err); err != nil {
		return err
	}
	if runner.parse == nil {
		return fmt.Errorf("%q is no known test runner", text("runner"))
	}
	c.report = report
	found, err := runner.parse(c)
	if err != nil {
		return err
	}
	if len(found.tests) == 0 && c.exit == "0" && runner.mayIdle {
		return nil
	}
	if len(found.tests) == 0 && c.exit != "0" && !r.TimedOut {
		found.tests = []Test{{Key: Key{Name: runner.name}, Status: job.StatusUnloaded, Output: r.Output}}
	}
	r.add(runner.name, c.dir, found.tests)
	r.crashed = append(r.crashed, found.crashed...)
	r.addFault(fault + found.fault)
	if c.exit == "" || c.exit != "0" && !slices.ContainsFunc(found.tests, Test.Red) && r.Fault == "" {
		r.addFault(runner.name + " did not end well, though it names no test as the cause.\n" + r.Output)
	}
	return nil
}

func newReport(output job.Output) Results {
	return Results{TimedOut: output.TimedOut, ExitCode: output.ExitCode, Output: readable(output.Text())}
}

func (r *Results) unreadable(err error) {
	if err != nil {
		r.addFault("A test report cannot be read: " + err.Error())
	}
}

// explainExit makes a fault of a failed command unless one of tests is red.
func (r *Results) explainExit(tests []Test) {
	switch {
	case r.TimedOut:
		r.addFault(r.Output + "\n(timed out)")
	case r.ExitCode != 0 && !slices.ContainsFunc(tests, Test.Red):
		r.addFault(fmt.Sprintf("%s\n(exit code %d)", r.Output, r.ExitCode))
	}
}
