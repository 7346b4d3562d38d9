package runner

import (
	"path/filepath"
	"slices"
	"strings"
)

// runners is every program whose tests are read one by one.
var runners = []runner{
	goTest, nodeTest, vitest, jest, mocha, bunTest, pytest, unittest, django,
	rspec, minitest, phpunit, maven, gradle, cargoTest, nextest,
}

// runner is all that is known of one test runner, apart from its hook.
type runner struct {
	// name is what its hook writes and a reviewer reads.
	name string
	// parse reads what the hook left of one call.
	parse func(call) (findings, error)
	// junit is a glob, in the hooks' folder, of the JUnit XML that the runner writes where no hook leaves a call.
	junit string
	// runsAll means that the hook cannot narrow a call to a Selection.
	runsAll bool
	// mayIdle means that a command may start it for other work than tests. A call that runs none then does not count.
	mayIdle bool
	// title finds in a test's name the part that its source spells out. Without it, that is the last title.
	title func(name string) string
	// command is what a person would type to run just that test or its file, or "".
	command func(target) string
}

// runnerNamed returns the zero runner for a name that is not in the table.
func runnerNamed(name string) runner {
	if i := slices.IndexFunc(runners, func(r runner) bool { return r.name == name }); i >= 0 {
		return runners[i]
	}
	return runner{}
}

// target is a test that a person wants to run.
type target struct {
	name, title string
	// file is relative to where the runner ran, and cannot be taken for an option.
	file string
	// line is the project's test command.
	line string
}

// local is the file as a path that starts with a dot.
func (t target) local() string {
	return strings.TrimSuffix("./"+strings.TrimPrefix(t.file, "./"), "/.")
}

// ShortCommand is what a person would type in test.Dir to run just that test or
// its file, or "" if there is no such command. It is a guess: the project's own
// command may set things up in ways that it does not.
func (s Suite) ShortCommand(test Test) string {
	command := runnerNamed(test.Runner).command
	file, err := filepath.Rel(test.Dir, test.Unit)
	if command == nil || err != nil {
		return ""
	}
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	line := strings.ReplaceAll(s.Command.Line, "&&\n", "&& ")
	return command(target{name: test.Name, title: test.Title(), file: file, line: line})
}

func lastTitle(name string) string {
	titles := strings.Split(name, titleSeparator)
	return titles[len(titles)-1]
}
