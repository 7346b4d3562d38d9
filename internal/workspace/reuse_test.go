package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const describeAll = `for top in . ~; do find $top -name .git -prune -o -printf '%p %y %m %T@ %l\n' | sed 1d | sort
	find $top -name .git -prune -o -type f -print | sort | xargs -r cksum; done; git status --short; git stash list; git config -l`

func TestNothingThatACommandDidIsInTheNextCopy(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n", ".gitignore": "deps\n"})
	p.settings.Commands.Setup = `set -e; mkdir -p deps/{kept,locked,moved,linked,file} ~/tool; cd deps
		for name in kept/a same mode time gone folder hard locked/a moved/a linked/a ~/tool/a; do echo one >$name; done
		ln -s same link; chmod -R a-w locked`
	prepared := p.prepare()
	want := p.runClean(prepared, nil, describeAll)
	inodes := func() string { return p.runClean(prepared, nil, `stat -c '%i %z' deps/kept/a`) }
	before := inodes()

	p.runClean(prepared, nil, `cd deps; cp -p same was; echo two >same; touch -r was same; chmod 755 mode; touch time
		rm gone folder link; mkdir -p folder/in new/locked; ln -s mode link; rmdir file; touch file ~/.bashrc
		chmod u+w locked locked/a; echo two >locked/a; touch locked/b; chmod -R a-w locked; chmod 0 new/locked
		mv moved away; mv linked moved; ln -s moved linked; ln -f hard same; echo two >~/tool/a; mkfifo pipe
		cd ..; echo b >a.txt; git stash -q; git config core.hooksPath deps`)
	expect.Equal(t, "the next copy", p.runClean(prepared, nil, describeAll), want)
	expect.Equal(t, "that of the next run", p.runClean(p.prepare(), nil, describeAll), want)
	if stampsHold(p.settings.Root) {
		expect.Equal(t, "what nothing touched", inodes(), before)
	}
}

func TestAWriteThroughAMappingOrAnAttributeDoesNotOutlastItsCopy(t *testing.T) {
	t.Parallel()
	// The second is a tmpfs, on which such a write changes no stamp.
	for _, parent := range []string{os.TempDir(), "/dev/shm"} {
		root, err := os.MkdirTemp(parent, "copies")
		if err != nil {
			continue
		}
		defer os.RemoveAll(root)
		p := newBareCopies(t, root)
		must.Do(os.WriteFile(p.path(preparedDir, repoDir, "a"), []byte("a"), 0o644))
		must.Do(p.restore(t.Context()))

		file := must.Get(os.OpenFile(p.path(currentDir, repoDir, "a"), os.O_RDWR, 0))
		mapped := must.Get(unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
		expect.Equal(t, "the mapping", string(mapped), "a")
		mapped[0] = 'b'
		_ = unix.Setxattr(p.path(currentDir, homeDir), "user.note", []byte("left"), 0) // not every file system has them
		must.Do(errors.Join(unix.Munmap(mapped), file.Close(), p.setUsedAside(), p.restore(t.Context())))

		expect.Equal(t, parent, string(must.Get(os.ReadFile(p.path(currentDir, repoDir, "a")))), "a")
		if _, err := unix.Getxattr(p.path(currentDir, homeDir), "user.note", nil); err == nil {
			t.Errorf("the attribute is still there in %s", parent)
		}
	}
}

func TestCachesOutliveACommitAndNoModelCanPoisonOne(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	inEach := func(names []string, script string) string {
		return "cd ~; for cache in " + strings.Join(names, " ") + "; do mkdir -p $cache; " + script + "; done"
	}
	all := append(buildCaches(), downloadCaches()...)
	p.settings.CacheBytes = 1 << 30
	p.settings.Commands.Setup = inEach(all, "echo setup >>$cache/log") + "; echo setup >>installed"
	prepared := p.prepare()
	p.runBase(prepared, inEach(buildCaches(), "echo base >>$cache/log"))
	poison := inEach(all, "echo poison >>$cache/log; echo poison >$cache/entry")
	fixer := p.open(prepared)
	p.run(fixer.Workspace(), poison)
	p.runClean(prepared, nil, poison)
	expect.NoError(t, fixer.Close())

	p.commit(map[string]string{"a.txt": "b\n"})
	prepared = p.prepare()
	want := strings.Repeat("setup base setup\n", len(buildCaches())) + strings.Repeat("setup setup\n", len(downloadCaches())) + "setup"
	read := inEach(all, "cat $cache/* | xargs") + "; cat installed"
	expect.Equal(t, "the fixer's copy", p.run(p.open(prepared).Workspace(), read), want)
	expect.Equal(t, "a check's copy", p.runClean(prepared, nil, read), want)
}

func TestTheOldestCacheGoesFirstAndAFailedSetupDropsAll(t *testing.T) {
	p := newProject(t, map[string]string{"fill": "pip"})
	p.settings.CacheBytes = 150_000
	p.settings.Commands.Setup = `test -s fill && mkdir -p ~/.cache/$(cat fill) && head -c 100000 /dev/zero >~/.cache/$(cat fill)/a`
	after := func(cache string) (names string) {
		p.commit(map[string]string{"fill": cache})
		for _, entry := range must.Get(os.ReadDir(filepath.Join(p.prepare().path(preparedDir, homeDir), ".cache"))) {
			names += entry.Name() + " "
		}
		return names
	}
	p.prepare()
	expect.Equal(t, "within the limit", after("uv"), "pip uv ")
	expect.Equal(t, "past it", after("yarn"), "uv yarn ")
	p.commit(map[string]string{"fill": ""})
	if _, err := p.tryPrepare(); err == nil {
		t.Fatal("setup did not fail")
	}
	expect.Equal(t, "after a failure", after("pdm"), "pdm ")
}

func TestSetupRunsOnWhatItLeftOnlyAfterAChangeToSource(t *testing.T) {
	p := newProject(t, map[string]string{"src/a.py": "a\n", "old/b.py": "b\n", "needs.txt": "x\n", ".gitignore": "vendor\ndist\n"})
	p.settings.Commands.Setup = `! grep -qs once src/a.py || mkdir vendor || exit; mkdir -p vendor src/vendor; echo x | tee -a vendor/log src/vendor/log ~/log; mkdir -p dist; cp */*.py dist`
	after := func(files map[string]string) string {
		p.commit(files)
		prepared := p.prepare()
		p.runClean(prepared, nil, "echo poison | tee -a vendor/log src/vendor/log ~/log")
		return p.runClean(prepared, nil, "echo $(cat src/a.py vendor/log src/vendor/log ~/log; ls -d old dist/b.py 2>/dev/null; git status -s)")
	}
	p.prepare()
	p.git("rm", "-q", "old/b.py")
	expect.Equal(t, "after source", after(map[string]string{"src/a.py": "new\n"}), "new x x x x x x")
	expect.Equal(t, "after a manifest", after(map[string]string{"needs.txt": "y\n"}), "new x x x")
	expect.Equal(t, "a setup that cannot run twice", after(map[string]string{"src/a.py": "once\n"}), "once x x x")
}

func TestOnlyTheBasesLintCachesAreKept(t *testing.T) {
	p := newProject(t, map[string]string{".stylelintcache": "tracked\n"})
	prepared := p.prepare()
	p.runBase(prepared, `mkdir .mypy_cache; echo base | tee .mypy_cache/a .eslintcache .stylelintcache tsconfig.tsbuildinfo`)
	p.runClean(prepared, nil, `echo poison | tee .mypy_cache/a .eslintcache`)
	expect.Equal(t, "kept", p.runClean(prepared, nil, `echo $(cat .mypy_cache/a .*cache ts* 2>/dev/null)`), "base tracked")
	p.stage(p.open(prepared), "")
}

func TestAShelfLendsItsCachesButNotToAnEarlierCommit(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.commit(map[string]string{"a.txt": "b\n"})
	p.runBase(p.prepare(), "mkdir -p ~/.cache/go-build; cp a.txt ~/.cache/go-build")
	shelves := t.TempDir()
	stale, shelf := Shelf{filepath.Join(shelves, "stale"), 1 << 30}, Shelf{filepath.Join(shelves, "own"), 1 << 20}
	must.Do(errors.Join(os.Mkdir(stale.Dir, 0o700), os.WriteFile(filepath.Join(stale.Dir, "a"), make([]byte, 1<<20), 0o600)))
	stampsHold(shelves)
	must.Do(shelf.Take(p.settings.Root))
	expect.Equal(t, "shelves", len(must.Get(os.ReadDir(shelves))), 1)

	p.settings.Shelves, p.settings.OnlyEarlier = []string{shelf.Dir}, true
	lent := func() string {
		must.Do(Remove(p.settings.Root))
		return p.runClean(p.prepare(), nil, "mkdir -p ~/.cache/go-build; cd ~/.cache/go-build; touch a.txt; cat a.txt; echo poison >>a.txt")
	}
	p.commit(map[string]string{"a.txt": "c\n"})
	expect.Equal(t, "to later commits", lent()+lent(), "bb")
	p.git("reset", "-q", "--hard", "HEAD~2")
	expect.Equal(t, "to an earlier one", lent(), "")
}
