package job

import (
	"context"
	"strings"
	"time"
)

// Workspace is a copy of a repository with an open sandbox around it.
type Workspace struct {
	// Dir is the absolute path of the repository's root.
	Dir string
	// Temp is a private folder outside Dir that commands can write.
	Temp string
	// Case is a folder outside Dir that commands can only read. Only a fixer's workspace has one.
	Case  string
	Shell Shell
}

// Shell runs commands in a sandbox. A command that fails or times out is an
// Output; an error means that the sandbox broke or the context ended.
type Shell interface {
	Run(ctx context.Context, command Command) (Output, error)
}

// Command is a shell command line and its limits.
type Command struct {
	Line string
	// Title is what a person is shown while it runs, where Line would say little.
	Title string
	// Args, if set, are a program and its arguments, to run in place of Line with
	// no shell reading them.
	Args []string
	// Dir is relative to the workspace; empty means its root.
	Dir string
	// Env holds NAME=value entries to add to the sandbox's own.
	Env []string
	// PathPrefix holds folders to put first on PATH.
	PathPrefix []string
	// Timeout of zero leaves only the context to end the command.
	Timeout time.Duration
	// OutputLimit bounds each stream in bytes, keeping its start and its end.
	// Zero means the sandbox's default.
	OutputLimit int
}

// Output is how a command ended.
type Output struct {
	Stdout   string
	Stderr   string
	ExitCode int
	TimedOut bool
	Took     time.Duration
}

// OK reports whether the command succeeded.
func (o Output) OK() bool { return o.ExitCode == 0 && !o.TimedOut }

// Text joins both streams for a reader.
func (o Output) Text() string {
	return strings.Trim(strings.TrimRight(o.Stdout, "\n")+"\n"+o.Stderr, "\n")
}

// Commands are a project's own shell commands. Any may be empty.
type Commands struct {
	// Dir is where they run, relative to the repository's root.
	Dir   string
	Setup string
	Build string
	Lint  string
	Test  string
}

// Service is a server that the tests need, run on the sandbox's loopback.
type Service struct {
	Name string `key:"name" as:"folderName"`
	// Run stays in the foreground. Ready exits 0 once the service answers.
	Run   string `key:"run"`
	Ready string `key:"ready"`
}
