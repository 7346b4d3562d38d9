package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

func TestOnlyTheChangeLeavesAFixersCopy(t *testing.T) {
	p := newProject(t, map[string]string{".gitignore": "deps/\n", "a.txt": "broken\n"})
	p.settings.Commands.Setup = `mkdir deps; echo installed > deps/lib; ln deps/lib deps/twin; cp deps/lib ~/store; pwd > deps/path`
	const look = `test "$(cat deps/path)" = "$PWD"; cat a.txt deps/lib ~/store; ls -A ~; ls -A "$TMPDIR"; git config --local alias.x || true`
	prepared := p.prepare()
	fixer := p.open(prepared)
	p.run(fixer.Workspace(), `echo fixed > a.txt; echo patched > deps/lib; echo patched > ~/store
		mkdir -p ~/.cache/go-build; touch "$TMPDIR/note"; git config alias.x status`)
	const asLeft = "fixed\npatched\npatched\n.cache\nstore\nnote\nstatus"
	change := p.stage(fixer, "a.txt")

	expect.Equal(t, "clean copy", p.runClean(prepared, change.Files, look+"; echo spoilt | tee deps/lib > ~/extra"), "fixed\ninstalled\ninstalled\nstore")
	p.runBase(prepared, "true")
	expect.Equal(t, "next clean copy", p.runClean(prepared, nil, look), "broken\ninstalled\ninstalled\nstore")
	expect.Equal(t, "fixer's copy", p.run(fixer.Workspace(), look), asLeft)

	p.run(fixer.Workspace(), `echo broken > a.txt; touch b.txt`)
	p.stage(fixer, "b.txt")
	expect.NoError(t, fixer.Close())
	p.wantOnDisk("mirror.git prepared")
	expect.Equal(t, "next attempt", p.run(p.open(prepared).Workspace(), look), "broken\ninstalled\ninstalled\nstore")
}

func TestCommandsReachNothingElseUnderRoot(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.settings.Read = []string{filepath.Dir(p.settings.Root)}
	prepared := p.prepare()
	expect.NoError(t, os.WriteFile(filepath.Join(prepared.CacheDir(), "results"), nil, 0o644))
	fixer := p.open(prepared)
	p.run(fixer.Workspace(), `echo b > a.txt`)
	blob := p.stage(fixer, "a.txt").Files[0].After.Blob
	// Under /tmp, mounts refuse before Landlock does.
	refused := regexp.MustCompile("Permission denied|No such file|Read-only file system")
	for _, path := range []string{"prepared/cache/results", "prepared/repo/a.txt", "parked/repo/a.txt", "mirror.git/staged/objects/" + blob[:2] + "/" + blob[2:]} {
		if output := p.runClean(prepared, nil, "cat ../../"+path+" || true"); !refused.MatchString(output) {
			t.Errorf("reading %s: %q", path, output)
		}
	}
	if output := p.run(fixer.Workspace(), "touch ../../mirror.git/objects/a || true"); !refused.MatchString(output) {
		t.Errorf("writing to the mirror: %q", output)
	}
}

func TestGitWorksForTheFixer(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "one\n"})
	p.commit(map[string]string{"a.txt": "one\ntwo\n"})
	p.settings.Commands = job.Commands{Setup: "touch made.lock", Build: "mkdir out; touch out/a"}
	in := p.open(p.prepare()).Workspace()
	expect.Equal(t, "git", p.run(in, `git status -sb; git log --format=%s; git blame a.txt | wc -l; echo 3 >> a.txt; git diff --numstat`),
		"## autofix/SHOP-1\nWork\nWork\n2\n1\t0\ta.txt")
}

func TestWhatTheProjectsCommandsMakeIsNotPartOfTheChange(t *testing.T) {
	p := newProject(t, map[string]string{"tracked.lock": "1\n", "src/messy": "a ;\n", "src/buggy": "bug ;\n", "src/generated": "old\n"})
	p.settings.Commands = job.Commands{Setup: `echo 2 > tracked.lock; touch new.lock $'\xff'`, Build: `echo new > src/generated; date +%N > built`}
	const lint, test = `sed -i 's/ ;/;/' src/*`, `mkdir -p coverage; mktemp -p coverage; date +%N > report.xml`
	p.runBase(p.prepare(), lint, test, "rm report.xml")

	fixer := p.open(p.prepare())
	p.stage(fixer, "")
	p.run(fixer.Workspace(), strings.Join([]string{p.settings.Commands.Build, lint, test}, "\n"))
	p.stage(fixer, "")
	p.run(fixer.Workspace(), `echo 'fix ;' > src/buggy; touch src/buggy_test; `+lint)
	p.stage(fixer, "src/buggy src/buggy_test")
}

func TestOnlyBuildCachesOutliveARunOnTheBase(t *testing.T) {
	p := newProject(t, map[string]string{"go.mod": "module shop\n"})
	prepared := p.prepare()
	p.runBase(prepared, `cache=$(go env GOCACHE); mkdir -p $cache ~/.cache/shop ~/pgdata; touch $cache/compiled ~/.cache/shop/state left`)
	p.runClean(prepared, nil, `touch ~/.cache/go-build/by-a-change`)
	expect.Equal(t, "files", p.runClean(p.prepare(), nil, `ls; cd ~; find . -name compiled -o -name 'by-*' -o -name shop -o -name pgdata`),
		"go.mod\n./.cache/go-build/compiled")
}

func TestBuildCachesAreNotTakenFromBehindALink(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	outside := t.TempDir()
	expect.NoError(t, os.Mkdir(filepath.Join(outside, "go-build"), 0o755))
	p.runBase(p.prepare(), fmt.Sprintf("ln -s %q ~/.cache", outside))
	expect.Equal(t, "still outside", isFolder(filepath.Join(outside, "go-build")), true)
}

func TestAVirtualEnvironmentImportsTheCopyInUse(t *testing.T) {
	testenv.Program(t, "python3")
	p := newProject(t, map[string]string{"src/shop.py": "TOTAL = 1\n"})
	// An editable install is an absolute path in a .pth file, and a script names its interpreter.
	p.settings.Commands.Setup = `set -e; python3 -m venv --without-pip .venv
		echo "$PWD/src" > "$(echo .venv/lib/python*/site-packages)/shop.pth"
		printf '#!%s\nimport shop; print(shop.TOTAL)\n' "$PWD/.venv/bin/python" > .venv/bin/total; chmod +x .venv/bin/total
		PYTHONDONTWRITEBYTECODE= .venv/bin/total`
	prepared := p.prepare()
	fixer := p.open(prepared)
	p.run(fixer.Workspace(), `echo 'TOTAL = 2' > src/shop.py`)
	change := p.stage(fixer, "src/shop.py")
	p.run(fixer.Workspace(), `echo 'TOTAL = 3' > src/shop.py`)
	expect.Equal(t, "base", p.runClean(prepared, nil, ".venv/bin/total"), "1")
	expect.Equal(t, "fix", p.runClean(prepared, change.Files, ".venv/bin/total"), "2")
	expect.Equal(t, "fixer", p.run(fixer.Workspace(), ".venv/bin/total"), "3")
}

func TestCopiesKeepModesLinksAndTimes(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	const list = `find deps ! -type p -printf '%p %y %m %T@ %l\n' | sort`
	p.settings.Commands.Setup = `set -e; mkdir -p deps/{locked/in,empty}; cd deps; touch run private unreadable locked/in/a; mkfifo pipe
		ln -s run near; ln -s /nowhere far; ln -s .. up; chmod 755 run; chmod 600 private; chmod 200 unreadable
		touch -h -d '2001-02-03 04:05:06.789' * locked/in/a; chmod -R a-w locked; cd ..; ` + list + ` > listed`
	listed, copied, _ := strings.Cut(p.runClean(p.prepare(), nil, `cat listed; echo; `+list), "\n\n")
	expect.Equal(t, "copy", copied, listed)
	expect.Equal(t, "entries", strings.Count(listed, "\n")+1, 11)
}

func TestOneCopyHasThePathAtATime(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	prepared := p.prepare()
	fixer := p.open(prepared)
	p.run(fixer.Workspace(), "touch b.txt")
	_, err := prepared.Open(p.ctx(), "autofix/SHOP-2")
	expect.Equal(t, "second copy", err, errPathInUse)
	failed := errors.New("failed")
	err = prepared.Clean(p.ctx(), nil, func(job.Workspace) error {
		_, err := fixer.Stage(p.ctx())
		expect.Equal(t, "staging meanwhile", err, errPathInUse)
		expect.Equal(t, "nested", prepared.Clean(p.ctx(), nil, nil), errPathInUse)
		return failed
	})
	expect.Equal(t, "use's error", errors.Is(err, failed), true)
	expect.Problem(t, prepared.Clean(p.ctx(), []job.FileChange{{Path: "../home/a"}}, nil), job.Lasting, "not safe")
	p.stage(fixer, "b.txt")
}
