package vcs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
)

func gitEnv() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid"}
}

func gitIn(t expect.Tester, dir, input string, args ...string) string {
	t.Helper()
	command := exec.Command("git", args...)
	var stderr strings.Builder
	command.Dir, command.Env, command.Stdin, command.Stderr = dir, gitEnv(), strings.NewReader(input), &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("git %q: %v\n%s%s\n%.2000s", args, err, out, &stderr, input)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func git(t expect.Tester, dir string, args ...string) string {
	t.Helper()
	return gitIn(t, dir, "", args...)
}

// files maps paths to contents. "->x" is a link to x, and a script is executable.
type files map[string]string

func (f files) write(t expect.Tester, dir string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		expect.NoError(t, os.RemoveAll(path))
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			expect.NoError(t, os.Symlink(target, path))
		} else if strings.HasPrefix(content, "#!") {
			expect.NoError(t, os.WriteFile(path, []byte(content), 0o755))
		} else {
			expect.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// project is a real repository and a mirror of it, side by side in dir.
type project struct {
	t         expect.Tester
	dir, repo string
	mirror    *Mirror
	base      job.Base
	events    []string
	worktrees map[string]*Worktree
	// missing is what the last copy lacked.
	missing string
}

func newProject(t expect.Tester, dir string, first files) *project {
	t.Helper()
	p := &project{t: t, dir: dir, repo: filepath.Join(dir, "shop"), worktrees: map[string]*Worktree{}}
	git(t, dir, "init", "-q", "--template=", "-b", "main", p.repo)
	p.commit(first)
	p.open(Remote{URL: p.repo})
	p.fetch()
	return p
}

func (p *project) ctx() context.Context {
	return progress.WithRecorder(context.Background(), func(event progress.Event) { p.events = append(p.events, event.Text) })
}

func (p *project) commit(changed files) string {
	p.t.Helper()
	changed.write(p.t, p.repo)
	git(p.t, p.repo, "add", "-Af")
	git(p.t, p.repo, "commit", "-q", "--allow-empty", "-m", "Work")
	return git(p.t, p.repo, "rev-parse", "HEAD")
}

func (p *project) mirrorDir() string { return filepath.Join(p.dir, "mirror.git") }

func (p *project) open(from Remote) {
	p.t.Helper()
	var err error
	p.mirror, err = OpenMirror(p.mirrorDir(), from)
	expect.NoError(p.t, err)
}

func (p *project) fetch() {
	p.t.Helper()
	var err error
	p.base, err = p.mirror.Fetch(p.ctx(), "")
	expect.NoError(p.t, err)
}

// plainShell stands for a box. The tests of workspace use a real one.
type plainShell string

func (dir plainShell) Run(ctx context.Context, command job.Command) (job.Output, error) {
	shell := exec.CommandContext(ctx, "sh", "-c", command.Line)
	var stderr strings.Builder
	shell.Dir, shell.Env, shell.Stderr = string(dir), append(gitEnv(), command.Env...), &stderr
	err := shell.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return job.Output{Stderr: stderr.String(), ExitCode: shell.ProcessState.ExitCode()}, err
}

func (p *project) fill() string {
	p.t.Helper()
	clone, err := p.mirror.FetchClone(p.ctx(), p.base, CloneOptions{})
	expect.NoError(p.t, err)
	dir, err := os.MkdirTemp(p.dir, "filled")
	expect.NoError(p.t, errors.Join(err, os.Mkdir(dir+".private", 0o700)))
	p.worktrees[dir] = clone.At(Site{Dir: dir, Private: dir + ".private", Shell: plainShell(dir)})
	pointers, err := p.worktrees[dir].CheckOut(p.ctx())
	expect.NoError(p.t, err)
	p.missing = fmt.Sprint(clone.Missing(pointers))
	return dir
}

func (p *project) worktree(dir string) *Worktree { return p.worktrees[dir] }

// applied returns a new copy with a change in it.
func (p *project) applied(change job.Change) string {
	p.t.Helper()
	dir := p.fill()
	expect.NoError(p.t, p.worktree(dir).Apply(p.ctx(), change.Files))
	return dir
}

func read(t expect.Tester, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	expect.NoError(t, err)
	return string(content)
}

func (p *project) stage(dir string, byproducts Byproducts) job.Change {
	p.t.Helper()
	change, err := p.worktree(dir).Stage(p.ctx(), byproducts)
	expect.NoError(p.t, err)
	return change
}

func (p *project) change(edits files) job.Change {
	p.t.Helper()
	dir := p.fill()
	edits.write(p.t, dir)
	return p.stage(dir, Byproducts{})
}

func (p *project) commitChange(change job.Change) string {
	p.t.Helper()
	commit, err := p.mirror.Commit(NewCommit{Tree: change.Tree, Parent: change.Base, Message: "Fix the total",
		AuthorName: "autofixd", AuthorEmail: "autofixd@example.invalid", Time: time.Unix(1_800_000_000, 0)})
	expect.NoError(p.t, err)
	return commit
}

func wantPaths(t expect.Tester, change job.Change, want string) {
	t.Helper()
	expect.Equal(t, "changed paths", strings.Join(change.Paths(), " "), want)
}
