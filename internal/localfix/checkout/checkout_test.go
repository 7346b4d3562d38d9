package checkout

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func environ() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com"}
}

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = dir, environ()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.Join(strings.Fields(string(output)), " ")
}

// stamps changes with any write below dir.
func stamps(dir string) string {
	var all strings.Builder
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, _ error) error {
		fmt.Fprintln(&all, path, info.Mode(), info.Size(), info.ModTime())
		return nil
	})
	return all.String()
}

func TestSnapshotOfEachKindOfCheckout(t *testing.T) {
	const twoCommits = `git init -q -b main repo; cd repo; echo 1 >a; git add .; git commit -qm first; echo 2 >b; git add .; git commit -qm second; `
	for name, c := range map[string]struct{ script, dir, files, log, installed string }{
		"clean": {script: twoCommits, files: "a b", log: "second first"},
		"uncommitted": {script: twoCommits + `rm a; echo 3 >>b; echo 'log' >.gitignore; touch log 'q"\' c; git add c; ln -s /etc link; mkfifo pipe`,
			files: `.gitignore b c link "q\"\\"`, log: "Uncommitted changes second first"},
		"no commit":          {script: `git init -q repo; touch repo/a`, files: "a", log: "Uncommitted changes"},
		"a subfolder":        {script: twoCommits + `mkdir sub; touch sub/c`, dir: "repo/sub", files: "a b sub/c", log: "Uncommitted changes second first"},
		"a linked work tree": {script: twoCommits + `git worktree add -q --detach ../linked HEAD~`, dir: "linked", files: "a", log: "first"},
		"a shallow clone":    {script: twoCommits + `git clone -q --depth 1 "file://$PWD" ../clone`, dir: "clone", files: "a b", log: "second"},
		"a shared clone":     {script: twoCommits + `git clone -q --shared . ../clone`, dir: "clone", files: "a b", log: "second first"},
		"a partial clone": {script: twoCommits + `git rm -q a; git commit -qm third; git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../clone`,
			dir: "clone", files: "b", log: "Uncommitted changes"},
		"SHA-256": {script: `git init -q --object-format=sha256 repo; cd repo; touch a; git add .; git commit -qm first`, files: "a", log: "Uncommitted changes"},
		"a conflict": {script: twoCommits + `git checkout -qb other HEAD~; echo 3 >b; git add .; git commit -qm other; git merge main || true`,
			files: "a b", log: "Uncommitted changes other first"},
		"submodules": {script: twoCommits + `git clone -q . ../lib; git submodule -q add ../lib lib; git submodule -q add ../lib absent; git commit -qm third
			git submodule -q deinit absent; touch lib/new lib/.env; git init -q nested; touch nested/x`,
			files: ".gitmodules a b lib/a lib/b lib/new", log: "Uncommitted changes third second first"},
		"a folder that became a link": {script: twoCommits + `mkdir d ../outside; touch d/x ../outside/x; git add .; git commit -qm third; rm -r d; ln -s ../outside d`,
			files: "a b d", log: "Uncommitted changes third second first"},
		"what is private": {script: twoCommits + `mkdir data .envs sub; touch .env.example .env.test own.yaml data/fixture; git add .; git commit -qm third
			echo SECRET >.env.test; touch .env .envrc sub/.env.local .envs/production data/own.db; git add .env`,
			files: ".env.example a b data/fixture", log: "Uncommitted changes third second first"},
		"dependencies": {script: twoCommits + `mkdir -p node_modules web/node_modules own/node_modules dist/node_modules; touch own/node_modules/x; git add .; git commit -qm third
			printf '/node_modules\ndist\n' >.gitignore; touch node_modules/x web/node_modules/x web/c dist/node_modules/x`,
			files: ".gitignore a b own/node_modules/x web/c", log: "Uncommitted changes third second first", installed: "node_modules web/node_modules"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, mirror := t.TempDir(), t.TempDir()
			shell(t, dir, c.script)
			shell(t, mirror, "git init -q --bare")
			if c.dir == "" {
				c.dir = "repo"
			}
			before := stamps(dir)
			source, err := Open(t.Context(), filepath.Join(dir, c.dir), append(environ(), "GIT_DIR=/nowhere"))
			if err != nil {
				t.Fatal(err)
			}
			contents, err := source.List(t.Context(), Rules{
				Never: []string{filepath.Join(source.Root, "own.yaml")}, Private: []string{filepath.Join(source.Root, "data")},
				HoldsSecret: func(text string) bool { return strings.Contains(text, "SECRET") },
				IsInstalled: func(dir string) bool { return filepath.Base(dir) == "node_modules" },
			})
			if err != nil {
				t.Fatal(err)
			}
			base, err := source.Snapshot(t.Context(), mirror, contents.Files, time.Now().Add(time.Hour))
			if err != nil {
				t.Fatal(err)
			}
			got := []string{shell(t, mirror, "git ls-tree -r --name-only "+base.Commit), shell(t, mirror, "git log --format=%s "+base.Commit), strings.Join(contents.Installed, " ")}
			if want := []string{c.files, c.log, c.installed}; fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
				t.Errorf("files, log and dependencies are\n%q, want\n%q", got, want)
			}
			shell(t, mirror, "git log -p "+base.Commit)
			if after := stamps(dir); after != before {
				t.Errorf("the checkout was written:\n%s\nwas\n%s", after, before)
			}
		})
	}
}

func TestHistoryIsCutWhereAParentIsNotListed(t *testing.T) {
	if got := fmt.Sprint(cutsOf("merge a b\na root\nb old\nroot\nedge", []string{"edge", "other"})); got != "[b edge]" {
		t.Errorf("the cuts are %s", got)
	}
}

func TestAddressesOfOneRepositoryAreTheSame(t *testing.T) {
	const own = "https://gitlab.com/acme/shop.git"
	for address, same := range map[string]bool{
		"git@gitlab.com:acme/shop.git": true, "ssh://git@gitlab.com:22/acme/shop": true, "https://me:pw@GitLab.com/acme/shop/": true,
		"https://gitlab.com/acme/shop2.git": false, "git@example.com:acme/shop.git": false, "/gitlab.com/acme/shop": false,
	} {
		if got := identity(address) == identity(own); got != same {
			t.Errorf("%s being %s is %t", address, own, got)
		}
	}
}
