// Package approval says which of a model's commands may run without a person's
// leave. It keeps the unusual from happening unseen and is no boundary: the
// project's tests are on the list, and they run what the model wrote.
package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/job"
)

// Allowlist judges command lines that start at the root of one workspace.
type Allowlist struct {
	dir, caseDir string
	project      job.Commands
	gitConfig    gitConfig
}

// New must be called before the model has run anything in the workspace.
func New(in job.Workspace, project job.Commands) Allowlist {
	return Allowlist{dir: in.Dir, caseDir: in.Case, project: project, gitConfig: readGitConfig(in.Dir)}
}

// ProjectLines returns the project's lint and test commands as they are typed
// at the workspace's root.
func (a Allowlist) ProjectLines() []string {
	var lines []string
	for _, line := range a.checks() {
		lines = append(lines, a.fromRoot(line))
	}
	return lines
}

func (a Allowlist) checks() []string {
	return slices.DeleteFunc([]string{strings.TrimSpace(a.project.Lint), strings.TrimSpace(a.project.Test)},
		func(line string) bool {
			return line == ""
		})
}

func (a Allowlist) fromRoot(line string) string {
	if a.project.Dir == "" || a.project.Dir == "." {
		return line
	}
	return "cd " + a.project.Dir + " && " + line
}

// Check returns the command to run at once in place of line, or an error that
// says why line needs a person's leave.
func (a Allowlist) Check(line string) (job.Command, error) {
	line = strings.Trim(line, " \t\n")
	for _, own := range a.checks() {
		if line == own || line == a.fromRoot(own) {
			return job.Command{Line: own, Dir: a.project.Dir}, nil
		}
	}
	words, err := split(line)
	if err != nil {
		return job.Command{}, err
	}
	command := job.Command{Args: words}
	var paths []string
	switch program, args := words[0], words[1:]; program {
	case "git":
		command, paths, err = a.git(args)
	case "find":
		paths, err = findPaths(args)
	default:
		known, ok := reader(program)
		if !ok {
			return job.Command{}, fmt.Errorf("%q is not on the list", program)
		}
		paths, err = known.paths(args)
	}
	if err == nil {
		err = a.inside(paths)
	}
	if err != nil {
		return job.Command{}, err
	}
	return command, nil
}

func (a Allowlist) inside(paths []string) error {
	root, err := os.OpenRoot(a.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range paths {
		// The case's folder holds only plain files, and no command can add to it.
		folder, name := filepath.Split(path)
		ofCase := a.caseDir != "" && (path == a.caseDir || folder == a.caseDir+"/" && name != "..")
		if !ofCase && !staysIn(root, path) {
			return fmt.Errorf("%q is no file or folder inside the repository", path)
		}
	}
	return nil
}
