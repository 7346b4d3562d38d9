package approval_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"autofixd/internal/fixer/approval"
	"autofixd/internal/job"
)

// elsewhere is in the name and the text of the one file outside the workspace.
const elsewhere = "ELSEWHERE"

// place is a git repository with links of each kind, beside a folder that is not its own.
type place struct {
	t        *testing.T
	top, dir string
	list     approval.Allowlist
}

func newPlace(t *testing.T) *place {
	top, err := filepath.EvalSymlinks(t.TempDir())
	p := &place{t: t, top: top, dir: filepath.Join(top, "repo")}
	p.must(err)
	p.write("../repo2/"+elsewhere, elsewhere+" text\n")
	p.write("../repo2/f", elsewhere+" text\n")
	p.write("../f", elsewhere+" text\n")
	p.write("f", "text\n")
	p.write("sub/deep/f", "text\n")
	for name, target := range map[string]string{
		"in": "sub/deep", "out": "../repo2", "abs": top + "/repo2/f", "loop": "loop", "gone": "../nothing",
		"sub/up": "..", "sub/deep/away": "../../../repo2", "chain": "in/away", "-n": "../f",
	} {
		p.must(os.Symlink(target, filepath.Join(p.dir, name)))
	}
	p.sh("git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first")
	p.write("f", "more text\n")
	p.list = approval.New(job.Workspace{Dir: p.dir}, job.Commands{Dir: "sub", Lint: "make lint | cat", Test: "make test\n", Setup: "make setup"})
	return p
}

func (p *place) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *place) write(name, content string) {
	name = filepath.Join(p.dir, name)
	p.must(os.MkdirAll(filepath.Dir(name), 0o755))
	p.must(os.WriteFile(name, []byte(content), 0o755))
}

func (p *place) run(command job.Command) (string, error) {
	process := exec.Command(command.Args[0], command.Args[1:]...)
	process.Dir, process.Env = p.dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.top}, command.Env...)
	output, err := process.CombinedOutput()
	return string(output), err
}

func (p *place) sh(line string) {
	p.t.Helper()
	if output, err := p.run(job.Command{Args: []string{"sh", "-c", line}}); err != nil {
		p.t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

func TestUsualCommandsRunAtOnceAndWork(t *testing.T) {
	p := newPlace(t)
	for line, want := range map[string]string{
		"pwd": p.dir, "ls -la": "sub", "ls -R in": "away", "cat -n in/f sub/up/f": "more text", "cat " + p.dir + "/f": "more", "ls " + p.dir: "sub",
		"head -n 1 f": "more", "head -c -2 f": "more", "grep -cve --x f": "1", "tail -1 f\n": "more", "wc -l f": "1", `grep -rn "none\|more" . --include 'f*'`: "f:1:more",
		`grep -e /api -e "text$" f`: "more", "grep -cv /api/cart f": "1", `find . -type f \( -name 'f*' -o -name g \) ! -path './.git/*'`: "deep/f",
		"git status --short": "M f", "git --no-pager diff HEAD~0 -- f": "+more", "git log -1 --oneline": "first", "git show HEAD:f": "text",
		"git blame -L 1,1 f": "more", "git grep -n more": "f:1", "git ls-files sub": "sub/up", "git ls-tree -r HEAD": "blob", "git rev-parse --show-toplevel": p.dir,
	} {
		command, err := p.list.Check(line)
		if err != nil {
			t.Errorf("%s: %v", line, err)
		} else if output, err := p.run(command); err != nil || !strings.Contains(output, want) {
			t.Errorf("%s: %v\n%s", line, err, output)
		}
	}
}

func TestWhyACommandWaits(t *testing.T) {
	p := newPlace(t)
	p.must(syscall.Mkfifo(filepath.Join(p.dir, "pipe"), 0o600))
	for why, lines := range map[string][]string{
		"shell syntax": {
			"cat f | wc", "ls; ls", "ls && ls", "ls &", "cat f >g", "cat <f", "ls *", "ls ?", "ls [f]", "ls {a,b}", "ls ~", "ls a=~", "ls $HOME", `ls "$HOME"`,
			"ls `pwd`", `ls "$(pwd)"`, "ls\nls", "ls\rls", "ls # note", "(ls)", "ls 'open", `ls \`, "ls \xff", "make test; ls",
		},
		"is not on the list": {
			"rm f", "/bin/ls", "./ls", "A=1 ls", "! ls", "make setup", "make test extra", "tail -f f", "grep -R text", "grep -f f f", "grep --file=f f",
			"grep --exclude-from f x", "grep --dereference-recursive x", "ls -RL", "wc --files0-from=f", "find -L .", "find . -follow", "find . -delete",
			"find . -fprint g", `find . -exec ls \;`, "git", "git -c a.b=c log", "git -C sub log", "git -p log", "git restore f", "git diff --output=g",
			"git log --outp=g", "git diff --ext-diff", "git show --textconv", "git diff --no-index f f", "git diff -Of", "git grep -Ocat x",
			"git log --show-signature", "git log --help", "git blame --contents f f", "git blame -S f f", "git status -v",
			"git log -pn --output=f", "git show -sn -Of",
		},
		"inside the repository": {
			"cat ../f", "cat abs", "ls out", "ls out/", "ls chain", "cat gone", "cat loop", "ls sub/up/..", "cat out/../f", "ls " + p.dir + "2", "ls " + p.dir + "/..",
			"cat -- -n", "cat f -n", "cat pipe", "grep abs -e x", "grep -e x abs", "grep -rex out", "grep -- x abs", "find out", "find . -newer abs", "git diff f ../f",
		},
		"empty": {"", " "},
	} {
		for _, line := range lines {
			if command, err := p.list.Check(line); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%q: got %v and %v, want %q", line, command.Args, err, why)
			}
		}
	}
}

func TestTheProjectsOwnCommandsRunInItsFolder(t *testing.T) {
	p := newPlace(t)
	if lines := p.list.ProjectLines(); !slices.Equal(lines, []string{"cd sub && make lint | cat", "cd sub && make test"}) {
		t.Errorf("the model is told %q", lines)
	}
	for line, want := range map[string]string{"make test": "make test", "cd sub && make lint | cat": "make lint | cat"} {
		if command, err := p.list.Check(line); err != nil || command.Line != want || command.Dir != "sub" {
			t.Errorf("%s: got %+v, %v", line, command, err)
		}
	}
}

func TestGitStartsNoProgramThatAConfigNames(t *testing.T) {
	p := newPlace(t)
	p.write("../program", "#!/bin/sh\ntouch "+p.top+"/started\ncat\n")
	p.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch "+p.top+"/started\n")
	p.write(".gitattributes", "* diff=own filter=own\n")
	p.sh(`git config --global filter.own.clean ~/program && touch -t 200001010000 sub/deep/f &&
		for key in core.fsmonitor core.pager diff.external diff.own.textconv; do git config $key ~/program; done`)
	if _, err := p.list.Check("git status"); err == nil {
		t.Error("git is on the list with a changed config")
	}
	// As if the project's setup had written the config.
	list := approval.New(job.Workspace{Dir: p.dir}, job.Commands{})
	for _, line := range []string{"git diff", "git status", "git log -p", "git show", "git show HEAD:f", "git blame f", "git grep text", "git ls-files -m"} {
		command, err := list.Check(line)
		p.must(err)
		_, err = p.run(command)
		p.must(err)
		if os.Remove(p.top+"/started") == nil {
			t.Errorf("%s started a program", line)
		}
	}
	p.sh("git diff && test -e ~/started")

	p.write(".git/commondir", "../sub\n")
	if _, err := list.Check("git log"); err == nil {
		t.Error("git is on the list with its config in another folder")
	}
	p.sh("rm .git/commondir && git config include.path ../f")
	if _, err := approval.New(job.Workspace{Dir: p.dir}, job.Commands{}).Check("git log"); err == nil {
		t.Error("git is on the list with a config that includes a file of the workspace")
	}
}
