package gitlab_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

const shop, token = "acme/web/shop", "glpat-test"

var developer = gitlab.Person{Username: "developer", Role: gitlab.Developer}

type site struct {
	*gitlab.Server
	t         *testing.T
	url, bare string
}

func newSite(t *testing.T) site {
	t.Helper()
	server := gitlab.New(t.TempDir(), token)
	bare, err := server.AddProject(shop)
	expect.NoError(t, err)
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	return site{server, t, web.URL, bare}
}

func (s site) commit(branch, path, content string) string {
	s.t.Helper()
	commit, err := s.Commit(shop, branch, developer, map[string]string{path: content})
	expect.NoError(s.t, err)
	return commit
}

func (s site) tip(branch string) string {
	s.t.Helper()
	branches, err := s.Branches(shop)
	expect.NoError(s.t, err)
	return branches[branch]
}

func (s site) remote() string {
	return strings.Replace(s.url, "://", "://oauth2:"+token+"@", 1) + "/" + shop + ".git"
}

func (s site) tryGit(dir string, args ...string) (string, error) {
	command := exec.Command(testenv.Program(s.t, "git"), append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	command.Dir = dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := command.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (s site) git(dir string, args ...string) string {
	s.t.Helper()
	out, err := s.tryGit(dir, args...)
	if err != nil {
		s.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

func (s site) clone() string {
	s.t.Helper()
	dir := s.t.TempDir()
	s.git(dir, "clone", s.remote(), ".")
	return dir
}

func TestGitClonesPushesAndFetches(t *testing.T) {
	s := newSite(t)
	work := s.clone()
	s.git(work, "switch", "--orphan", "main")
	// Over git's post buffer, so that it probes first and sends in chunks.
	large := make([]byte, 2<<20)
	_, _ = rand.Read(large)
	expect.NoError(t, os.WriteFile(filepath.Join(work, "large"), large, 0o644))
	s.git(work, "add", ".")
	s.git(work, "commit", "-m", "Start")
	s.git(work, "push", "origin", "main")

	// More commits than one round of negotiation holds.
	s.git(work, "switch", "-c", "autofix/A")
	for i := range 40 {
		s.git(work, "commit", "--allow-empty", "-m", fmt.Sprint("Step ", i))
	}
	moved := s.commit("main", "src/a.go", "package a\n")
	s.git(work, "fetch")
	if got := s.git(work, "rev-parse", "origin/main"); got != moved {
		t.Errorf("fetched %s, want %s", got, moved)
	}

	s.git(work, "push", "-o", "ci.skip", "origin", "autofix/A")
	push := s.Pushes(shop)[1]
	if head := s.git(work, "rev-parse", "HEAD"); s.tip("autofix/A") != head || push.Commit != head || !slices.Equal(push.Options, []string{"ci.skip"}) {
		t.Errorf("pushed %s; the server has %s and %+v", head, s.tip("autofix/A"), push)
	}
	s.git(work, "push", "origin", ":autofix/A")
	if s.tip("autofix/A") != "" {
		t.Error("the branch outlived its deletion")
	}
	s.git(s.bare, "fsck", "--strict")
	if got := s.git(s.clone(), "show", "HEAD:src/a.go"); got != "package a" {
		t.Errorf("a second clone has %q", got)
	}
}

func TestGoGitClonesPushesAndFetches(t *testing.T) {
	s := newSite(t)
	s.commit("main", "a", "1")
	auth := &githttp.BasicAuth{Username: "oauth2", Password: token}
	dir := t.TempDir()
	repo, err := git.PlainClone(dir, false, &git.CloneOptions{URL: s.url + "/" + shop + ".git", Auth: auth})
	expect.NoError(t, err)
	s.git(dir, "commit", "--allow-empty", "-m", "Unknown to the server")

	moved := s.commit("main", "a", "2")
	expect.NoError(t, repo.Fetch(&git.FetchOptions{Auth: auth}))
	if _, err := repo.CommitObject(plumbing.NewHash(moved)); err != nil {
		t.Errorf("after the fetch: %v", err)
	}
	expect.NoError(t, repo.Push(&git.PushOptions{Auth: auth, Options: map[string]string{"ci.variable": "A"}, RefSpecs: []config.RefSpec{
		"refs/heads/main:refs/heads/autofix/A", "refs/remotes/origin/main:refs/heads/autofix/B",
	}}))
	if s.tip("autofix/A") != s.git(dir, "rev-parse", "HEAD") || s.tip("autofix/B") != moved {
		t.Errorf("pushes: %+v", s.Pushes(shop))
	}
}

func TestGitRefusals(t *testing.T) {
	access := func(role gitlab.Role, scope string) func(site) {
		return func(s site) { s.SetAccess(gitlab.Access{Role: role, Scopes: []string{scope}}) }
	}
	for name, test := range map[string]struct {
		arrange      func(site)
		branch, want string
	}{
		"revoked token":    {func(s site) { s.RotateBot("other") }, "fix", "Authentication failed"},
		"read-only token":  {access(gitlab.Developer, "read_repository"), "fix", "403"},
		"reporter":         {access(gitlab.Reporter, "api"), "fix", "403"},
		"no member":        {access(gitlab.Stranger, "api"), "fix", "not found"},
		"archived":         {func(s site) { expect.NoError(s.t, s.SetFeatures(shop, gitlab.Features{Archived: true})) }, "fix", "403"},
		"protected branch": {func(site) {}, "main", "pre-receive hook declined"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.commit("main", "a", "1")
			work := s.clone()
			s.git(work, "commit", "--allow-empty", "-m", "Change")
			test.arrange(s)
			if out, err := s.tryGit(work, "push", "origin", "HEAD:"+test.branch); err == nil || !strings.Contains(out, test.want) || len(s.Pushes(shop)) > 0 {
				t.Errorf("want a refusal with %q, got %v: %s", test.want, err, out)
			}
		})
	}
}

func TestAPushThatLostARaceIsRefused(t *testing.T) {
	s := newSite(t)
	base := s.commit("main", "a", "1")
	theirs := s.commit("fix", "a", "2")
	command := fmt.Sprintf("%s %s refs/heads/fix\x00report-status", plumbing.ZeroHash, base)
	request := httptest.NewRequest(http.MethodPost, "/"+shop+".git/git-receive-pack", strings.NewReader(fmt.Sprintf("%04x%s0000", len(command)+4, command)))
	request.SetBasicAuth("oauth2", token)
	response := httptest.NewRecorder()
	s.ServeHTTP(response, request)
	if !strings.Contains(response.Body.String(), "ng refs/heads/fix") || s.tip("fix") != theirs {
		t.Errorf("the branch is at %s after %q", s.tip("fix"), response.Body)
	}
}

func TestMergeKeepsBothSidesAndClosesTheIssue(t *testing.T) {
	s := newSite(t)
	s.commit("main", "src/a.go", "old")
	s.commit("fix", "src/a.go", "fixed")
	s.commit("main", "src.txt", "meanwhile")
	s.call("POST", "/issues", `{"title":"Bug"}`)
	s.call("POST", "/merge_requests", `{"title":"Draft: Mend","description":"Closes #1","source_branch":"fix","target_branch":"main","remove_source_branch":true}`)
	expect.NoError(t, s.Merge(shop, 1))

	s.git(s.bare, "fsck", "--strict")
	if got := s.git(s.bare, "show", "main:src/a.go", "main:src.txt"); got != "fixedmeanwhile" {
		t.Errorf("main holds %q", got)
	}
	if request := s.MergeRequests(shop)[0]; request.State != gitlab.Merged || request.Title != "Mend" || s.Issues(shop)[0].State != gitlab.Closed || s.tip("fix") != "" {
		t.Errorf("after the merge: %+v, %+v, branch %q", request, s.Issues(shop), s.tip("fix"))
	}
	if s.Merge(shop, 1) == nil || s.CloseMergeRequest(shop, 1) == nil {
		t.Error("a merged request was merged or closed again")
	}
}
