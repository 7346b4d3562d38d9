package vcs

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/vcs/lfs"
)

const lfsRules = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

// forge is the stand-in for GitLab, with a project's repository as acme/shop.
type forge struct {
	*gitlab.Server
	url string
	// meddle, once stored, sees each LFS request in the server's place.
	meddle atomic.Pointer[meddler]
}

func onForge(t *testing.T, first files, contents ...string) (*project, *forge) {
	t.Helper()
	p := newProject(t, t.TempDir(), first)
	f := &forge{Server: gitlab.New(filepath.Join(p.dir, "forge"), token)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle := f.meddle.Load(); meddle != nil && strings.Contains(r.URL.Path, "lfs") {
			(*meddle)(w, r, f.Server)
		} else {
			f.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	f.url = server.URL + "/acme/shop.git"
	f.add(p, "acme/shop", contents...)
	p.open(withToken(f.url, token))
	p.fetch()
	return p, f
}

func (f *forge) add(p *project, name string, contents ...string) {
	bare, err := f.AddProject(name)
	expect.NoError(p.t, err)
	git(p.t, p.repo, "push", "-q", bare, "main")
	for _, content := range contents {
		expect.NoError(p.t, f.AddLFS(name, content))
	}
}

func (f *forge) always(meddle meddler) { f.meddle.Store(&meddle) }

func TestLFSFilesAreFetchedOrNamed(t *testing.T) {
	t.Parallel()
	p, f := onForge(t, files{".gitattributes": lfsRules, ".lfsconfig": "[lfs]\nfetchexclude = huge, *.iso\n",
		"a.bin": gitlab.LFSPointer("a"), "lost.bin": gitlab.LFSPointer("lost"), "huge/b.bin": gitlab.LFSPointer("b"),
		"sample.txt": gitlab.LFSPointer("a")}, "a", "b")
	dir := p.fill()
	for name, want := range map[string]string{"a.bin": "a",
		"huge/b.bin": gitlab.LFSPointer("b"), "sample.txt": gitlab.LFSPointer("a")} {
		expect.Equal(t, name, read(t, dir, name), want)
	}
	expect.Text(t, p.missing, "[the copy lacks the Git LFS content of lost.bin: the LFS server "+f.url,
		"404", "git lfs push --all")
	expect.Equal(t, "status", git(t, dir, "status", "-s"), "")
	wantPaths(t, p.change(files{"a.bin": "a"}), "")

	before := p.worktree(dir).Key()
	expect.NoError(t, f.AddLFS("acme/shop", "lost"))
	dir = p.fill()
	expect.Equal(t, "once it is there", read(t, dir, "lost.bin")+p.missing, "lost[]")
	expect.Equal(t, "setup runs again", p.worktree(dir).Key() != before, true)
}

func TestASubmodulesLFSFilesComeFromItsOwnServer(t *testing.T) {
	t.Parallel()
	p, f := onForge(t, files{"a": ""})
	lib := newProject(t, t.TempDir(), files{".gitattributes": lfsRules, "a.bin": gitlab.LFSPointer("inner")})
	f.add(lib, "acme/lib", "inner")
	shell(t, p.repo, `git config -f .gitmodules submodule.lib.path lib
		git config -f .gitmodules submodule.lib.url ../lib.git
		git add .; git update-index --add --cacheinfo 160000,`+lib.base.Commit+`,lib; git commit -qm Link
		git push -q ../forge/acme/shop.git main`)
	p.fetch()
	expect.Equal(t, "content", read(t, p.fill(), "lib/a.bin"), "inner")
}

func TestWhatAnLFSServerSendsIsChecked(t *testing.T) {
	t.Parallel()
	p, f := onForge(t, files{".gitattributes": lfsRules, "a.bin": gitlab.LFSPointer("right")}, "right")
	for sent, want := range map[string]string{"wrong": "checksum", "right and more": "checksum", "": "503"} {
		f.always(func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
			switch {
			case r.Method == http.MethodPost:
				backend.ServeHTTP(w, r)
			case sent == "":
				w.WriteHeader(http.StatusServiceUnavailable)
			default:
				_, _ = io.WriteString(w, sent)
			}
		})
		expect.Equal(t, "content", read(t, p.fill(), "a.bin"), gitlab.LFSPointer("right"))
		expect.Text(t, p.missing, want)
	}
}

func TestTheTokenGoesToNoOtherLFSHost(t *testing.T) {
	t.Parallel()
	pointTo := func(w http.ResponseWriter, href, authorization string) {
		_, _ = fmt.Fprintf(w,
			`{"objects":[{"oid":%q,"size":1,"actions":{"download":{"href":%q,"header":{"Authorization":%q}}}}]}`,
			lfs.PointerTo([]byte("a")).OID, href, authorization)
	}
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); given != "" {
			t.Errorf("%s was sent %q", r.URL, given)
		}
		if r.Method == http.MethodPost {
			pointTo(w, "http://"+r.Host+"/object", "")
		} else {
			_, _ = io.WriteString(w, "a")
		}
	}))
	defer other.Close()
	for name, test := range map[string]struct {
		config string
		meddle meddler
	}{
		".lfsconfig": {"[lfs]\nurl = " + other.URL + "/lfs\n", answer(http.StatusNotFound)},
		"a redirect of the batch": {"", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, other.URL+"/batch", http.StatusTemporaryRedirect)
		}},
		"a redirect of the object": {"", func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
			if r.Method == http.MethodPost {
				backend.ServeHTTP(w, r)
			} else {
				http.Redirect(w, r, other.URL+"/object", http.StatusFound)
			}
		}},
		"an echo": {"", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			pointTo(w, other.URL+"/object", r.Header.Get("Authorization"))
		}},
	} {
		p, f := onForge(t, files{".gitattributes": lfsRules, ".lfsconfig": test.config,
			"a.bin": gitlab.LFSPointer("a")}, "a")
		f.always(test.meddle)
		expect.Equal(t, name, read(t, p.fill(), "a.bin"), "a")
	}
}

func TestAnLFSFileIsUploadedBeforeItsBranchEvenByALaterRun(t *testing.T) {
	t.Parallel()
	p, f := onForge(t, files{".gitattributes": lfsRules, "a.bin": gitlab.LFSPointer("a")}, "a")
	change := p.change(files{"a.bin": "changed", "new.bin": "new", "empty.bin": ""})
	checked, err := p.mirror.ReadBlob(change.Files[0].After.Blob)
	expect.Equal(t, "what the guard reads", fmt.Sprint(string(checked), err), "changed<nil>")
	expect.Equal(t, "boxes can read it", p.mirror.fetchedLFS().Has(lfs.PointerTo([]byte("new"))), false)
	saved, err := p.mirror.Export(change)
	expect.NoError(t, err)
	loseWork := func() {
		expect.NoError(t, os.RemoveAll(p.mirrorDir()))
		p.open(withToken(f.url, token))
		p.fetch()
	}
	loseWork()
	expect.NoError(t, p.mirror.Import(saved))
	expect.Equal(t, "in a clean copy", read(t, p.applied(change), "new.bin"), "new")

	f.always(answer(http.StatusInsufficientStorage))
	expect.Problem(t, p.mirror.Push(p.ctx(), p.commitChange(change), branch), job.Lasting, "cannot be uploaded", "507")
	bare := filepath.Join(p.dir, "forge/acme/shop.git")
	expect.Equal(t, "branches", git(t, bare, "branch", "--list", "autofix/*"), "")
	f.meddle.Store(nil)
	expect.NoError(t, p.mirror.Push(p.ctx(), p.commitChange(change), branch))
	expect.Equal(t, "uploaded", f.HasLFS("acme/shop", "new") && f.HasLFS("acme/shop", "changed"), true)
	expect.Equal(t, "pushed", git(t, bare, "show", branch+":new.bin", branch+":empty.bin")+"\n", gitlab.LFSPointer("new"))

	loseWork()
	revised := p.applied(change)
	expect.Equal(t, "in a revision", read(t, revised, "new.bin"), "new")
	expect.Equal(t, "staged again", p.stage(revised, Byproducts{}).Tree, change.Tree)
}

func TestAPointerToNothingIsNotStaged(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{".gitattributes": lfsRules})
	dir := p.fill()
	files{"a.bin": gitlab.LFSPointer("made up")}.write(t, dir)
	_, err := p.worktree(dir).Stage(p.ctx(), Byproducts{})
	expect.Problem(t, err, job.Lasting, "a.bin is a Git LFS pointer")
}

func TestTheRealGitLFSAgrees(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git-lfs")
	p := newProject(t, t.TempDir(), files{".gitattributes": lfsRules})
	shell(t, p.repo, "git lfs install --local --skip-repo; echo old >a.bin; git add .; git commit -qm Add")
	p.fetch()
	dir := p.fill()
	expect.Equal(t, "in a copy",
		shell(t, dir, "cat a.bin; touch a.bin; git status -s; rm a.bin; git restore a.bin; cat a.bin"), "old\nold\n")

	change := p.change(files{"a.bin": "changed\n", "new.bin": "new\n"})
	expect.NoError(t, p.mirror.Push(p.ctx(), p.commitChange(change), branch))
	expect.Equal(t, "on the branch",
		shell(t, p.repo, "git checkout -q "+branch+"; cat *.bin; git lfs fsck; git checkout -q main"),
		"changed\nnew\nGit LFS fsck OK\n")
	gitIn(t, p.repo, string(change.Patch), "apply")
	expect.Equal(t, "from the patch",
		shell(t, p.repo, "cat *.bin; git add .; git write-tree"), "changed\nnew\n"+change.Tree+"\n")
}
