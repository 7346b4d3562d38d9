package vcs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func TestASubmodulesAddressNeverLeavesTheForge(t *testing.T) {
	t.Parallel()
	own := &httpOrigin{url: "https://forge.test/acme/web/shop.git"}
	for address, want := range map[string]string{
		"../lib.git":                             "/acme/web/lib.git",
		"../../../tools/lib":                     "/tools/lib",
		"./lib.git":                              "/acme/web/shop.git/lib.git",
		"../a?b#c":                               "/acme/web/a%3Fb%23c",
		"git@forge.test:acme/lib.git":            "/acme/lib.git",
		"ssh://git@forge.test:2222/acme/lib.git": "/acme/lib.git",
		"http://ci:word@FORGE.test/acme/lib.git": "/acme/lib.git",
		"https://forge.test:443/acme/lib.git":    "/acme/lib.git",
		"../../../../other.test/lib.git":         "",
		"https://forge.test:8443/acme/lib.git":   "",
		"https://forge.test@other.test/lib.git":  "",
		"https://forge.test.other.test/lib.git":  "",
		"git@other.test:forge.test/lib.git":      "",
		"//other.test/lib.git":                   "",
		"file://forge.test/srv/lib.git":          "",
		"/srv/lib.git":                           "",
		"https://forge.test":                     "",
		"":                                       "",
	} {
		got := ""
		if found, err := own.beside("lib", address); err == nil {
			got = strings.TrimPrefix(found.address(), "https://forge.test")
		}
		expect.Equal(t, address, got, want)
	}
}

// link commits a submodule at the other project's current commit.
func (p *project) link(path, address string, other *project) {
	git(p.t, p.repo, "config", "-f", ".gitmodules", "submodule."+path+".path", path)
	git(p.t, p.repo, "config", "-f", ".gitmodules", "submodule."+path+".url", address)
	git(p.t, p.repo, "add", ".gitmodules")
	git(p.t, p.repo, "update-index", "--add", "--cacheinfo", "160000,"+other.base.Commit+","+path)
	git(p.t, p.repo, "commit", "-qm", "Add a submodule")
	p.fetch()
}

func TestAnyChangeInASubmoduleIsAChangeToIt(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	create := func(name string, first files) *project {
		expect.NoError(t, os.Mkdir(filepath.Join(top, name), 0o755))
		return newProject(t, filepath.Join(top, name), first)
	}
	inner, lib := create("inner", files{"deep": "1\n"}), create("lib", files{"a": "1\n", ".gitignore": "*.o\n"})
	p := create("app", files{"own": "1\n", ".gitignore": "*.log\n"})
	lib.link("inner", "../../inner/shop", inner)
	p.link("vendor/lib", "../../lib/shop", lib)
	p.link("far", "https://ci:word@other.test/far.git", create("far", files{"far": ""}))
	p.link("lost", "../../lib/shop", create("lost", files{"lost": ""}))
	lib.commit(files{"a": "later\n"})

	dir := p.fill()
	expect.Text(t, p.missing, "the submodule far: it is neither", "the submodule lost: ", "does not have its commit")
	expect.Equal(t, "the password is shown", strings.Contains(p.missing, "word"), false)
	expect.Equal(t, "status", git(t, dir, "status", "--short"), "")
	expect.Equal(t, "the recorded commit", git(t, dir, "-C", "vendor/lib", "grep", "-h", "", "a"), "1")
	files{"vendor/lib/a.o": ""}.write(t, dir)
	untouched := p.stage(dir, Byproducts{})
	wantPaths(t, untouched, "")

	for _, c := range []struct {
		written       files
		removed, want string
	}{
		{written: files{"vendor/lib/a": "2\n", "own": "2\n"}, want: "vendor/lib own"},
		{written: files{"vendor/lib/new": ""}, want: "vendor/lib"},
		{written: files{"vendor/lib/inner/deep": "2\n"}, want: "vendor/lib"},
		{written: files{"far/new": ""}, want: "far"},
		{written: files{"far": "a file\n"}, want: "far"},
		{written: files{"vendor": "a file\n"}, want: "vendor/lib vendor"},
		{removed: "vendor/lib/a", want: "vendor/lib"},
	} {
		dir := p.fill()
		if c.written.write(t, dir); c.removed != "" {
			expect.NoError(t, os.Remove(filepath.Join(dir, c.removed)))
		}
		change := p.stage(dir, Byproducts{})
		wantPaths(t, change, c.want)
		expect.Equal(t, "mode", change.Files[0].After.Mode, 0o160000)
		expect.Equal(t, "the same tree", change.Tree == untouched.Tree, false)
		for name := range c.written {
			expect.Equal(t, name+" in the patch", strings.Contains(string(change.Patch), " b/"+name+"\n"), true)
		}
		_, err := p.mirror.Export(change)
		expect.NoError(t, err)
	}

	files{"vendor/lib/built": ""}.write(t, dir)
	built, err := p.worktree(dir).Snapshot(p.ctx())
	expect.NoError(t, err)
	wantPaths(t, p.stage(dir, built), "")
}

func TestASubmoduleCommitThatTheServerLacksIsMissing(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a": ""})
	p.link("lib", "../shop.git", &project{base: job.Base{Commit: strings.Repeat("1", 40)}})
	s := serve(t, p)
	p.fetch()
	p.fill()
	expect.Text(t, p.missing, "does not have its commit", "Push that commit there.")

	s.always(answer(503))
	_, err := p.mirror.FetchClone(p.ctx(), p.base, CloneOptions{})
	expect.Problem(t, err, job.Transient, "503")
}
