package workspace

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/vcs"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "network" {
		os.Exit(networkProgram(os.Args[2], os.Args[3]))
	}
	os.Exit(m.Run())
}

// project is a real repository, and the settings to prepare it in the real sandbox.
type project struct {
	t        *testing.T
	repo     string
	settings Settings
	mirror   *vcs.Mirror
	events   []progress.Event
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	t.Parallel()
	if _, err := sandbox.Probe(t.Context(), sandbox.ModeAuto); err != nil {
		testenv.Missing(t, err.Error())
	}
	p := &project{t: t, repo: t.TempDir(), settings: Settings{Root: filepath.Join(t.TempDir(), "shop"), Timeout: 10 * time.Minute}}
	t.Cleanup(func() { expect.NoError(t, removeAll(p.settings.Root)) })
	p.git("init", "-q", "-b", "main")
	p.commit(files)
	return p
}

func (p *project) git(args ...string) {
	p.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	command.Dir, command.Env = p.repo, []string{"GIT_CONFIG_NOSYSTEM=1"}
	if out, err := command.CombinedOutput(); err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p *project) commit(files map[string]string) {
	p.t.Helper()
	for name, content := range files {
		path := filepath.Join(p.repo, name)
		expect.NoError(p.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", "Work")
}

func (p *project) ctx() context.Context {
	return progress.WithRecorder(p.t.Context(), func(event progress.Event) { p.events = append(p.events, event) })
}

func (p *project) recorded(kind progress.Kind) string {
	var texts []string
	for _, event := range p.events {
		if event.Kind == kind {
			texts = append(texts, event.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// tryPrepare begins as a new run does, with nothing in memory.
func (p *project) tryPrepare() (*Prepared, error) {
	p.t.Helper()
	var err error
	p.mirror, err = vcs.OpenMirror(filepath.Join(p.settings.Root, "mirror.git"), vcs.Remote{URL: p.repo})
	expect.NoError(p.t, err)
	base, err := p.mirror.Fetch(p.ctx(), "")
	expect.NoError(p.t, err)
	return Prepare(p.ctx(), p.mirror, base, p.settings)
}

func (p *project) prepare() *Prepared {
	p.t.Helper()
	prepared, err := p.tryPrepare()
	expect.NoError(p.t, err)
	return prepared
}

func (p *project) open(prepared *Prepared) *Copy {
	p.t.Helper()
	fixer, err := prepared.Open(p.ctx(), "autofix/SHOP-1")
	expect.NoError(p.t, err)
	p.t.Cleanup(func() { expect.NoError(p.t, fixer.Close()) })
	return fixer
}

func (p *project) stage(fixer *Copy, wantPaths string) job.Change {
	p.t.Helper()
	change, err := fixer.Stage(p.ctx())
	expect.NoError(p.t, err)
	expect.Equal(p.t, "changed paths", strings.Join(change.Paths(), " "), wantPaths)
	return change
}

// run returns the output of a script that must succeed.
func (p *project) run(in job.Workspace, script string) string {
	p.t.Helper()
	output, err := in.Shell.Run(p.ctx(), job.Command{Line: "set -e\n" + script})
	expect.NoError(p.t, err)
	if !output.OK() {
		p.t.Fatalf("%s\nexited with %d:\n%s", script, output.ExitCode, output.Text())
	}
	return output.Text()
}

func (p *project) runClean(prepared *Prepared, files []job.FileChange, script string) (output string) {
	p.t.Helper()
	expect.NoError(p.t, prepared.Clean(p.ctx(), files, func(in job.Workspace) error {
		output = p.run(in, script)
		return nil
	}))
	return output
}

func (p *project) runBase(prepared *Prepared, scripts ...string) {
	p.t.Helper()
	expect.NoError(p.t, prepared.Base(p.ctx(), func(in job.Workspace) error {
		for _, script := range scripts {
			p.run(in, script)
		}
		return nil
	}))
}

// wantOnDisk checks what Root holds beside used copies, and that no temp folder is left.
func (p *project) wantOnDisk(want string) {
	p.t.Helper()
	entries, err := os.ReadDir(p.settings.Root)
	expect.NoError(p.t, err)
	names, _ := filepath.Glob(filepath.Join(os.TempDir(), (&Prepared{settings: p.settings}).tempPrefix()+"*"))
	for _, entry := range entries {
		if entry.Name() != usedDir {
			names = append(names, entry.Name())
		}
	}
	expect.Equal(p.t, "on disk", strings.Join(names, " "), want)
}
