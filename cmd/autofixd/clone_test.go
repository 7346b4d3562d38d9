package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/standin/gitea"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestTestsThatNeedAMissingSubmoduleCostNoFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.commit("main", map[string]string{"tests/kit_test.sh": ". kit/kit.sh\n"})
	linkSubmodules(t, w.repo, submodule{"kit", "../private.git", strings.Repeat("1", 40)})

	run := wantOutcomes(t, w.runExiting(exitFailed), "SHOP-1 failed project_broken")

	expect.Text(t, run.Summary, "lacks the submodule kit: there is no repository", "404", "let the token read it")
	expect.Equal(t, "the fixer's calls", len(w.requests("")), 0)
}

func TestTextThatTheShellDamagedIsNotPushed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.commit("main", map[string]string{"lib/total.sh": "# caf\xe9\ntotal() { echo wrong; }\n"})
	damage := model.Shell("printf '# caf\ufffd\\ntotal() { echo right; }\\n' >lib/total.sh")
	w.setScript(script{fix: rounds(writeTest("total").And(damage))})

	wantOutcomes(t, w.run(), "SHOP-1 issue_only damaged_file")

	w.wantOpened(opened{issues: 1})
}

func TestReviseLeavesAMovedSubmoduleToAPerson(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	dir := t.TempDir()
	gitOutput(dir, "clone", "-q", "-b", fixBranch, w.repo, ".")
	gitOutput(dir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",kit")
	gitOutput(dir, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Move the kit")
	gitOutput(dir, "push", "-q")
	calls, thread := len(w.model.Requests()), w.ask("One more line.")

	w.run()

	expect.Text(t, w.onlyReply(thread), "left to a person")
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
}

const (
	lfsAndCRLF = "*.bin filter=lfs diff=lfs merge=lfs -text\n*.csv text eol=crlf\n"
	// cloneTest passes only where tags, LFS and attributes are as in a clone.
	cloneTest = "git describe --tags && [ \"$(cat old.bin)\" = old ] && [ $(wc -c <a.csv) = 3 ]\n"
)

func TestLFSOnARealGitea(t *testing.T) {
	t.Parallel()
	program := os.Getenv(gitea.Variable)
	if testenv.Program(t, "git-lfs"); program == "" {
		testenv.Missing(t, gitea.Variable+" does not name a Gitea server; .ci/gitea installs one")
	}
	w, server := newWorld(t), must.Get(gitea.Start(program))
	defer server.Stop()
	team, dir := must.Get(server.AddRepository()), t.TempDir()
	w.env = append(w.env, "GITEA_TOKEN="+team.Bot.Token)
	w.configure("", fmt.Sprintf("repo: %s\nforge: gitea\nlint: sh tests/clone_test.sh", team.Repo))
	w.addBug("total", sentry.Issue{})
	w.commit("main", map[string]string{".gitattributes": lfsAndCRLF, "a.csv": "1\n", "tests/clone_test.sh": cloneTest})
	gitOutput(dir, "clone", "-q", w.repo, ".")
	gitOutput(dir, "lfs", "install", "--local")
	must.Do(os.WriteFile(filepath.Join(dir, "old.bin"), []byte("old\n"), 0o644))
	gitOutput(dir, "add", ".")
	gitOutput(dir, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Add a fixture")
	gitOutput(dir, "tag", "v1")
	gitOutput(dir, "remote", "set-url", "origin", team.Clone())
	gitOutput(dir, "push", "-q", "--tags", "origin", "main")
	must.Do(team.Push(dir))
	fix := writeTest("total").And(writeFix("total"), model.WriteFile("tests/new.bin", "new\n"))
	w.setScript(script{fix: rounds(fix)})

	wantOutcomes(t, w.run(), "SHOP-1 ready")

	gitOutput(dir, "pull", "-q", "origin", "autofix/SHOP-1")
	expect.Text(t, gitOutput(dir, "show", "HEAD:tests/new.bin"), "oid sha256:")
	expect.Equal(t, "what git-lfs fetches", readFile(filepath.Join(dir, "tests/new.bin")), "new\n")
}

func TestFixKeepsTagsAttributesAndLFS(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git-lfs")
	w := newShellCheckout(t)
	const utf16 = "\xff\xfea\x00\n\x00"
	w.lay(map[string]string{"dos.txt": "a\r\nb\r\n"})
	w.commitAll()
	w.inCheckout("git lfs install --local")
	w.lay(map[string]string{".gitattributes": lfsAndCRLF + "*.rc text working-tree-encoding=UTF-16LE-BOM\n*.txt text\n",
		"a.csv": "1\r\n", "a.rc": utf16, "old.bin": "old\n", "other.bin": "one\n"})
	w.inCheckout(`git add .gitattributes *.csv *.rc *.bin
		git -c user.name=t -c user.email=t@example.invalid commit -qm Rules
		git tag v1; git show HEAD:old.bin >old.bin`)
	w.setScript(script{fix: rounds(writeTest("total").And(writeFix("total"), model.Shell(
		`git describe --tags --exact-match && [ "$(cat old.bin)" = old ] || exit
		printf '2\r\n' >>a.csv; printf 'b\0\n\0' >>a.rc; printf 'c\r\n' >>dos.txt
		echo two >other.bin; echo new >new.bin`)))})
	wantUntouched := w.watchCheckout()

	ended := w.exec(shellFix("total is wrong")...).wantCode(exitOK)

	wantUntouched()
	w.inCheckout(summaryLine(t, ended.stdout, "Apply it"))
	fixedCopy := summaryLine(t, ended.stdout, "Fixed copy")
	for name, want := range map[string]string{
		"a.csv": "1\r\n2\r\n", "a.rc": utf16 + "b\x00\n\x00", "dos.txt": "a\r\nb\r\nc\r\n",
		"other.bin": "two\n", "new.bin": "new\n",
	} {
		expect.Equal(t, name, readFile(w.path("shop", name)), want)
		expect.Equal(t, name+" in the copy", readFile(filepath.Join(fixedCopy, name)), want)
	}
}
