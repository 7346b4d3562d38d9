package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

type submodule struct{ path, address, commit string }

// linkSubmodules commits submodules to main in a bare repository, and returns the commit.
func linkSubmodules(t *testing.T, repo string, submodules ...submodule) string {
	dir := t.TempDir()
	gitOutput(dir, "clone", "-q", "-b", "main", repo, ".")
	for _, each := range submodules {
		gitOutput(dir, "config", "-f", ".gitmodules", "submodule."+each.path+".path", each.path)
		gitOutput(dir, "config", "-f", ".gitmodules", "submodule."+each.path+".url", each.address)
		gitOutput(dir, "update-index", "--add", "--cacheinfo", "160000,"+each.commit+","+each.path)
	}
	gitOutput(dir, "add", ".gitmodules")
	gitOutput(dir, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Add submodules")
	gitOutput(dir, "push", "-q", "origin", "main")
	return gitOutput(dir, "rev-parse", "HEAD")[:40]
}

func TestSubmodulesAreFilledAndProtected(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") }))
	defer elsewhere.Close()
	must.Get(w.gitlab.AddProject("acme/words"))
	words := must.Get(w.gitlab.Commit("acme/words", "main", maintainer(), map[string]string{"word": "recorded\n"}))
	must.Get(w.gitlab.Commit("acme/words", "main", maintainer(), map[string]string{"word": "later\n"}))
	kitRepo := must.Get(w.gitlab.AddProject("acme/web/kit"))
	must.Get(w.gitlab.Commit("acme/web/kit", "main", maintainer(), map[string]string{"kit.sh": "word() { cat kit/words/word; }\n"}))
	kit := linkSubmodules(t, kitRepo, submodule{"words", w.gitlabURL + "/acme/words.git", words})
	w.commit("main", map[string]string{"tests/kit_test.sh": ". kit/kit.sh\n[ \"$(word)\" = recorded ]\n"})
	unknown := fmt.Sprintf("%040d", 1)
	linkSubmodules(t, w.repo, submodule{"kit", "../kit.git", kit}, submodule{"far", elsewhere.URL + "/far.git", unknown}, submodule{"private", "../private.git", unknown})
	w.addBug("price", sentry.Issue{})
	w.configure("", "setup: sh tests/kit_test.sh\nlint: sh tests/kit_test.sh\nunprotected: [kit]")

	meddle := writeTest("price").And(writeFix("price"), model.EditFile("kit/words/word", "recorded", "edited"))
	w.setScript(script{fix: rounds(meddle)})
	ended := w.exec("run", "--json").wantCode(exitOK)
	run := wantOutcomes(t, decode[runJSON](ended), "SHOP-1 issue_only protected_path")
	expect.Text(t, run.Summary, "lacks the submodule far: it is on another host", "private: there is no repository")
	expect.Text(t, run.Attempts[0].Reasons[0].Text, "kit (a submodule)")
	expect.Text(t, readFile(run.Attempts[0].Patch), "b/kit/words/word", "+edited")
	w.wantOpened(opened{issues: 1})

	w.setScript(script{fix: rounds(meddle, model.Shell("git -C kit/words restore word"))})
	wantOutcomes(t, w.run("--issue", "SHOP-1", "--force"), "SHOP-1 ready")
	expect.Equal(t, "the pushed files", gitOutput(w.repo, "diff", "--name-only", "main", "autofix/SHOP-1"), "lib/price.sh\ntests/price_test.sh\n")
}
