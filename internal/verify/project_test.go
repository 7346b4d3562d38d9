package verify_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/source/crash"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/workspace"
)

var goCacheDir string

func TestMain(m *testing.M) {
	var err error
	if goCacheDir, err = os.MkdirTemp("", "verify-go-cache-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(goCacheDir)
	m.Run()
}

// warmGoCache compiles the standard library once, and not in every scenario's sandbox.
var warmGoCache = sync.OnceValue(func() error {
	err := errors.Join(
		os.Chmod(goCacheDir, 0o755),
		os.WriteFile(filepath.Join(goCacheDir, "go.mod"), []byte("module warm\n\ngo 1.22\n"), 0o644),
		os.WriteFile(filepath.Join(goCacheDir, "warm_test.go"), []byte("package warm\nimport \"testing\"\nfunc TestWarm(*testing.T) {}\n"), 0o644),
	)
	cmd := exec.Command("go", "test")
	cmd.Dir, cmd.Env = goCacheDir, append(os.Environ(), "GOCACHE="+filepath.Join(goCacheDir, "go-build"))
	if output, failed := cmd.CombinedOutput(); failed != nil {
		return fmt.Errorf("%w: %s", failed, output)
	}
	return err
})

var probeSandbox = sync.OnceValues(func() (sandbox.Confinement, error) {
	return sandbox.Probe(context.Background(), sandbox.ModeAuto)
})

// project is a scenario in a real repository and workspace, with its change staged.
type project struct {
	*workspace.Prepared
	ctx      context.Context
	mirror   *vcs.Mirror
	tree     *vcs.Tree
	task     job.Task
	change   job.Change
	dir      string
	unlucky  []string
	events   []progress.Event
	commands int
}

func newProject(t *testing.T, s scenario) *project {
	t.Helper()
	root := t.TempDir()
	expect.NoError(t, os.Chmod(filepath.Dir(root), 0o755))
	settings := workspace.Settings{Root: filepath.Join(root, "work dir"), Commands: s.settings().Commands, Services: s.Services}
	provide(t, s, &settings)

	origin := filepath.Join(root, "origin")
	writeFiles(t, filepath.Join(origin, s.Dir), s.base)
	commitAll(t, origin)

	p := &project{dir: s.Dir, unlucky: s.Unlucky}
	p.ctx = progress.WithRecorder(t.Context(), func(event progress.Event) { p.events = append(p.events, event) })
	p.task.Error.Latest = &crash.Occurrence{Exceptions: []crash.Exception{s.Error}}
	p.task.Sites = []job.Site{{Path: s.Site}}
	var err error
	p.mirror, err = vcs.OpenMirror(filepath.Join(root, "mirror"), vcs.Remote{URL: origin})
	expect.NoError(t, err)
	p.task.Base, err = p.mirror.Fetch(t.Context(), "main")
	expect.NoError(t, err)
	p.tree, err = p.mirror.Tree(p.task.Base.Commit)
	expect.NoError(t, err)

	writeFiles(t, filepath.Join(origin, s.Dir), s.change)
	for _, name := range s.Delete {
		expect.NoError(t, os.Remove(filepath.Join(origin, s.Dir, name)))
	}
	commitAll(t, origin)
	changed, err := p.mirror.Fetch(t.Context(), "main")
	expect.NoError(t, err)
	p.change, err = p.mirror.Change(p.task.Base.Commit, changed.Commit)
	expect.NoError(t, err)
	p.Prepared, err = workspace.Prepare(t.Context(), p.mirror, p.task.Base, settings)
	expect.NoError(t, err)
	return p
}

func commitAll(t *testing.T, dir string) {
	t.Helper()
	git := exec.Command("sh", "-c",
		"git init -qb main && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm work --allow-empty")
	git.Dir, git.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// provide gives the workspace what a scenario needs, or ends the test.
//
// The scenarios open some 700 sandboxes, which takes longer than all that runs
// in them. So they are confined only where the runners are installed, as in CI.
func provide(t *testing.T, s scenario, settings *workspace.Settings) {
	t.Helper()
	runners := os.Getenv("AUTOFIXD_TEST_RUNNERS")
	for _, need := range s.Needs {
		if need != "runners" {
			testenv.Program(t, need)
		} else if runners == "" {
			testenv.Missing(t, "AUTOFIXD_TEST_RUNNERS is not set; see .ci/runners")
		}
	}
	isGo := s.base["go.mod"] != ""
	if runners == "" {
		if s.Slow {
			testenv.Slow(t, "it runs a real toolchain many times")
		}
		settings.Mode = sandbox.ModeNone
		if isGo {
			cache, err := exec.Command("go", "env", "GOCACHE").Output()
			expect.NoError(t, err)
			settings.Env = []string{"GOCACHE=" + strings.TrimSpace(string(cache))}
		}
		return
	}

	report, err := probeSandbox()
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	if len(s.Services) > 0 && !report.Namespaces {
		testenv.Missing(t, "the sandbox has no loopback of its own")
	}
	settings.Read, settings.Env = []string{runners}, []string{"RUNNERS=" + runners}
	if isGo {
		expect.NoError(t, warmGoCache())
		settings.Read = []string{goCacheDir}
		settings.Commands.Setup = fmt.Sprintf(`mkdir "$HOME/.cache" && cp -R '%s/go-build' "$HOME/.cache"`, goCacheDir)
	}
}

func (p *project) verifier(settings verify.Settings) (*verify.Verifier, error) {
	return verify.New(p.ctx, p, p.tree, p.mirror, p.task.Base, settings)
}

func (p *project) Base(ctx context.Context, use func(job.Workspace) error) error {
	return p.Prepared.Base(ctx, p.withLuck(use))
}

func (p *project) Clean(ctx context.Context, files []job.FileChange, use func(job.Workspace) error) error {
	return p.Prepared.Clean(ctx, files, p.withLuck(use))
}

func (p *project) withLuck(use func(job.Workspace) error) func(job.Workspace) error {
	steps := p.texts(progress.Step)
	return func(workspace job.Workspace) error {
		if slices.Contains(p.unlucky, steps[len(steps)-1]) {
			if err := os.WriteFile(filepath.Join(workspace.Dir, p.dir, "unlucky"), nil, 0o644); err != nil {
				return err
			}
		}
		workspace.Shell = countingShell{workspace.Shell, &p.commands}
		return use(workspace)
	}
}

type countingShell struct {
	job.Shell
	count *int
}

func (s countingShell) Run(ctx context.Context, command job.Command) (job.Output, error) {
	*s.count++
	return s.Shell.Run(ctx, command)
}

func (p *project) texts(kinds ...progress.Kind) []string {
	var texts []string
	for _, event := range p.events {
		if slices.Contains(kinds, event.Kind) {
			texts = append(texts, event.Text)
		}
	}
	return texts
}

// reproduce does what a reviewer would: it runs the command in a checkout of the fix.
func (p *project) reproduce(t *testing.T, command string) {
	t.Helper()
	expect.NoText(t, command, "~/")
	expect.NoError(t, p.Prepared.Clean(t.Context(), p.change.Files, func(workspace job.Workspace) error {
		output, err := workspace.Shell.Run(t.Context(), job.Command{
			Line: `PATH="$HOME/venv/bin:$PATH"; ` +
				"git add -A && git -c user.name=a -c user.email=a@example.com commit -qm Fix && " + command,
		})
		left, _ := workspace.Shell.Run(t.Context(), job.Command{Line: "git diff --stat HEAD -- " + `':!*.xml' ':!*.pyc' ':!.*'`})
		expect.Equal(t, "what the command leaves changed", left.Text(), "")
		if message := p.task.Error.Latest.Exceptions[0].Value; output.OK() || !strings.Contains(output.Text(), message) {
			t.Errorf("the command exits with %d, and should fail with %q:\n%s", output.ExitCode, message, output.Text())
		}
		return err
	}))
}
