package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
)

func TestSetupRunsOnceForACommitAndItsSettings(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.settings.Commands.Setup = `mkdir -p ~/mod/locked; touch ~/mod/locked/a; chmod -R a-w ~/mod`
	ranSetup := func() bool {
		p.events = nil
		results := filepath.Join(p.prepare().CacheDir(), "results")
		_, err := os.Stat(results)
		expect.NoError(t, os.WriteFile(results, nil, 0o644))
		ran := p.recorded(progress.Command) != ""
		expect.Equal(t, "cache was emptied", err != nil, ran)
		p.wantOnDisk("mirror.git prepared")
		return ran
	}
	expect.Equal(t, "at first", ranSetup(), true)
	expect.Equal(t, "in the next run", ranSetup(), false)
	p.commit(map[string]string{"a.txt": "b\n"})
	expect.Equal(t, "after a commit", ranSetup(), true)
	p.settings.Env = []string{"MODE=test"}
	expect.Equal(t, "with other settings", ranSetup(), true)
	expect.NoError(t, os.Truncate(filepath.Join(p.settings.Root, preparedDir, recordFile), 10))
	expect.Equal(t, "with a damaged record", ranSetup(), true)

	old := p.prepare()
	old.record.Made = time.Now().Add(-longestReuse)
	expect.NoError(t, old.save())
	expect.Equal(t, "after a week", ranSetup(), true)
}

func TestPrepareRemovesWhatAKilledRunLeft(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	killed := p.prepare()
	fixer, err := killed.Open(p.ctx(), "autofix/SHOP-1")
	expect.NoError(t, err)
	p.run(fixer.Workspace(), `for d in . ~ "$TMPDIR"; do mkdir -p $d/locked/in; touch $d/locked/in/a; chmod 0 $d/locked/in $d/locked; done`)
	expect.NoError(t, errors.Join(fixer.park(), fixer.box.Close(), os.MkdirAll(killed.path(currentDir, repoDir), 0o755)))
	p.prepare()
	p.wantOnDisk("mirror.git prepared")
}

func TestAFailedSetupIsABrokenProject(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.settings.Commands.Setup = `echo first words; seq 2000; echo no such package >&2; exit 7`
	for range 2 {
		_, err := p.tryPrepare()
		expect.Problem(t, err, job.Lasting, "on main at ", "setup exited with code 7", "2000\nno such package", "fresh clone")
		expect.Equal(t, "message has the start", strings.Contains(err.Error(), "first words"), false)
		broken, ok := errors.AsType[*Broken](err)
		expect.Equal(t, "broken", ok && broken.Step == "setup" && strings.HasPrefix(broken.Output, "first words"), true)
		p.wantOnDisk("mirror.git")
	}
	p.settings.Commands.Setup, p.settings.Timeout = "sleep 600", 100*time.Millisecond
	_, err := p.tryPrepare()
	expect.Problem(t, err, job.Lasting, "setup timed out", "check_timeout")
}

func TestAStoppedSetupIsNotBlamedOnTheProject(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	first := p.prepare()
	p.settings.Commands.Setup = "sleep 600"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Prepare(progress.WithRecorder(ctx, func(event progress.Event) {
		if event.Kind == progress.Command {
			time.AfterFunc(50*time.Millisecond, cancel)
		}
	}), p.mirror, first.base, p.settings)
	expect.Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	p.wantOnDisk("mirror.git")
}

func TestCommandsRunInTheirFolderWithTheirVariables(t *testing.T) {
	p := newProject(t, map[string]string{"apps/web/a.txt": "a\n"})
	p.settings.Env = []string{"MODE=test"}
	p.settings.Commands = job.Commands{Dir: "apps/web", Setup: `echo setup $MODE > log`, Build: `echo build $MODE >> log; false`}
	p.settings.Services = []job.Service{{Name: "db", Run: `echo service $MODE >> log; sleep 600`, Ready: `grep -q "service $MODE" log`}}
	fixer := p.open(p.prepare())
	expect.Equal(t, "log", p.run(fixer.Workspace(), `cat apps/web/log; echo fixer $MODE`), "setup test\nservice test\nbuild test\nfixer test")
	expect.Equal(t, "warnings", p.recorded(progress.Warning), "build exited with code 1 on the base")
	expect.NoError(t, fixer.Close())

	p.settings.Commands.Dir = "apps/api"
	_, err := p.tryPrepare()
	expect.Problem(t, err, job.Misconfigured, `no folder "apps/api"`)
}

func TestSetupCanLinkFromItsCacheButNotTouchThePrivateIndex(t *testing.T) {
	p := newProject(t, map[string]string{".gitignore": "installed\n"})
	// Under /tmp a box has a mount for each of its folders.
	root, err := os.MkdirTemp("/var/tmp", "shop")
	expect.NoError(t, err)
	p.settings.Root = root
	p.settings.Commands.Setup = `echo package >~/cached && ln ~/cached installed && ! touch -c -d @1000 ../git`
	if got := p.runClean(p.prepare(), nil, "cat installed"); strings.TrimSpace(got) != "package" {
		t.Errorf("got %q", got)
	}
}
