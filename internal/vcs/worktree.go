package vcs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

// Worktree is a folder that git fills from a Clone, and that commands write to.
type Worktree struct {
	*Clone
	Site
}

// Site is where git works.
type Site struct {
	// Dir holds the files. Private holds the git folders that are obeyed, and so no
	// other command may reach it. To copy a Worktree, copy both, with their files' times.
	Dir, Private string
	// Shell runs git, and nothing else, in Dir. It can write to both folders and read Clone.Readable.
	Shell job.Shell
}

// At does not look at the site yet.
func (c *Clone) At(site Site) *Worktree { return &Worktree{c, site} }

const (
	// watchDir has an index of the files as they were checked out, byte for byte.
	// It converts nothing, so no file looks changed only because of an attribute.
	watchDir = "watch"
	// scratchDir is made anew for each conversion between a blob and a file.
	scratchDir = "scratch"

	privateConfig = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tsafecrlf = false\n" +
		"[checkout]\n\tworkers = 0\n"
	// longestGit is met when a command has left a pipe where git expects a file.
	longestGit = 15 * time.Minute
)

// gitCall is one run of git. Its input and its output are fields that end in NUL.
type gitCall struct {
	// gitDir is a folder in Private. workTree is absolute, or empty for Dir.
	gitDir, workTree string
	args, input      []string
	output           *[]string
}

// gitFailure is git's own complaint.
type gitFailure struct{ words string }

func (f *gitFailure) Error() string { return "git: " + f.words }

func (t *Worktree) private(elem ...string) string {
	return filepath.Join(append([]string{t.Private}, elem...)...)
}

// makeGitDir replaces a git folder in Private with one that has only these files.
func (t *Worktree) makeGitDir(name string, files contents) error {
	files["HEAD"], files["config"], files["refs/"] = "ref: refs/heads/none\n", privateConfig, ""
	files["objects/info/alternates"] = t.mirror.objectsDir() + "\n"
	return inFolder(t.Private, func(root *os.Root) error {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		return files.write(root, name)
	})
}

// git makes calls in turn and returns their warnings. They share one command,
// which takes longer to start in a box than git takes to run.
func (t *Worktree) git(ctx context.Context, calls ...gitCall) (warnings string, err error) {
	file := func(kind string, i int) string { return t.private(fmt.Sprint(kind, i)) }
	lines := make([]string, len(calls))
	for i, call := range calls {
		defer func() { _, _ = os.Remove(file("in", i)), os.Remove(file("out", i)) }()
		if err := os.WriteFile(file("in", i), []byte(strings.Join(append(call.input, ""), "\x00")), 0o600); err != nil {
			return "", DiskProblem(err)
		}
		words := []string{"git", "-C", call.workTree, "--git-dir", t.private(call.gitDir), "--work-tree", "."}
		for _, word := range append(words, call.args...) {
			lines[i] += escape.ShellWord(word) + " "
		}
		lines[i] += "<" + escape.ShellWord(file("in", i)) + " >" + escape.ShellWord(file("out", i))
	}
	// A script has room for more submodules than a command line.
	if err := os.WriteFile(t.private("script"), []byte(strings.Join(lines, " &&\n")), 0o600); err != nil {
		return "", DiskProblem(err)
	}
	output, err := t.Shell.Run(ctx, job.Command{Line: ". " + escape.ShellWord(t.private("script")), Timeout: longestGit,
		Title: "git",
		Env:   []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_ATTR_NOSYSTEM=1", "LC_ALL=C"}})
	if err := judgeGit(ctx, output, err); err != nil {
		return output.Stderr, err
	}
	for i, call := range calls {
		if call.output == nil {
			continue
		}
		text, err := os.ReadFile(file("out", i))
		if err != nil {
			return "", DiskProblem(err)
		}
		fields := strings.Split(string(text), "\x00")
		*call.output = fields[:len(fields)-1]
	}
	return output.Stderr, nil
}

func judgeGit(ctx context.Context, output job.Output, err error) error {
	const notFound = 127
	failure := &gitFailure{clip.Line(output.Stderr, maxServerWords)}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil || output.OK():
		return err
	case output.ExitCode == notFound:
		return noGit()
	case output.TimedOut:
		return DiskProblem(errors.New("git did not finish within " + longestGit.String()))
	}
	return DiskProblem(failure)
}

func noGit() error {
	return job.Misconfiguration("git is not on PATH", "Install it: it makes the copies in which fixes are tried.")
}
