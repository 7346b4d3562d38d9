package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv"
)

func TestReadsToolchainsButNotTheRestOfHome(t *testing.T) {
	f := newFixture(t, hostPolicy(t)).withDaemonsPath()
	home := f.root + "/user"
	check(os.Mkdir(home, 0o700))
	// Each tool is a script that prints a file of its installation.
	tools := map[string]string{
		".nvm/versions/node/v22/lib/node_modules/a/cli.js": ".nvm/versions/node/v22/lib/node_modules/b/index.js",
		".pyenv/shims/snake":    ".pyenv/versions/3.13/lib/os.py",
		"conda/envs/x/bin/tool": "conda/envs/x/ssl/cacert.pem",
		"sdk/go/bin/gopher":     "sdk/go/src/fmt/print.go",
		"apps/linked/bin/far":   "apps/linked/share/data",
		"bin/script":            "bin/data",
	}
	for tool, data := range tools {
		f.file("user/"+tool, "#!/bin/sh\ncat "+f.file("user/"+data, "+", 0o644), 0o755)
	}
	for _, dir := range []string{"conda/envs/x/conda-meta", "sdk/go/pkg/tool", ".nvm/versions/node/v22/bin", ".local/bin", ".cargo/bin"} {
		check(os.MkdirAll(filepath.Join(home, dir), 0o755))
	}
	check(os.Symlink("../lib/node_modules/a/cli.js", home+"/.nvm/versions/node/v22/bin/cli"))
	check(os.Symlink(home+"/apps/linked/bin/far", home+"/.local/bin/far"))

	var private []string
	for _, name := range []string{
		".ssh/id_ed25519", ".npmrc", "lib/notes", ".cargo/credentials.toml", ".local/share/keyrings/login",
		"apps/linked/.env", "sdk/go/denied", "planted/bin/program",
	} {
		private = append(private, f.file("user/"+name, secret, 0o755))
	}
	f.spec.Deny = []string{home + "/sdk/go/denied"}
	// A command may have left this link in a folder of its own that is on PATH.
	check(os.Symlink(home+"/planted/bin/program", f.spec.Dir+"/program"))

	t.Setenv("HOME", home)
	t.Setenv("PATH", strings.ReplaceAll(
		"~/.nvm/versions/node/v22/bin:~/.pyenv/shims:~/conda/envs/x/bin:~/sdk/go/bin:~/.local/bin:~/bin:~/.cargo/bin:~:/usr/bin:/bin:",
		"~", home)+f.spec.Dir)
	f.prints("cli; snake; tool; gopher; far; script", strings.Repeat("+", len(tools)))
	for _, path := range private {
		f.refuses("cat " + path)
	}
	f.refuses("ls " + home)
	f.refuses("touch " + home + "/bin/new")
}

func TestProgramsInstalledIntoHomeAreFound(t *testing.T) {
	f := newFixture(t, hostPolicy(t)).withDaemonsPath()
	f.prints(`for dir in .local/bin go/bin .cargo/bin; do
		mkdir -p ~/$dir; echo "echo -n +" >~/$dir/own-${dir%/bin}; chmod +x ~/$dir/*
	done; own-.local; own-go; own-.cargo`, "+++")
}

func TestFallsBackToSh(t *testing.T) {
	f := newFixture(t, hostPolicy(t)).withDaemonsPath()
	t.Setenv("PATH", f.outside)
	f.prints("echo $0", "/bin/sh")
}

func TestRealToolchains(t *testing.T) {
	testenv.Slow(t, "it builds with real toolchains")
	t.Parallel()
	for program, line := range map[string]string{
		"go": `go mod init shop 2>&1; echo 'package shop; func F() {}' >shop.go; go build ./...; go list fmt`,
		"npm": `mkdir dep; echo '{"name":"dep","version":"1.0.0","bin":"cli.js"}' >dep/package.json
			printf '#!/usr/bin/env node\nrequire("child_process").execSync("touch ran")' >dep/cli.js
			echo '{"scripts":{"test":"dep"}}' >package.json; npm install --offline --no-audit --install-links ./dep; npm test; test -e ran`,
		"python3": `python3 -m venv --without-pip .venv
			.venv/bin/python -c 'import multiprocessing, shutil, ssl; multiprocessing.get_context("fork").Pool(1).map(abs, [1]); shutil.copytree(".venv", "copy")'`,
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, program)
			newFixture(t, hostPolicy(t)).withDaemonsPath().allows(line)
		})
	}
}

func TestGitReadsBorrowedObjects(t *testing.T) {
	t.Parallel()
	f := newFixture(t, hostPolicy(t)).withDaemonsPath()
	f.file("work/mirror/file", "old\n", 0o644)
	clone := exec.Command("sh", "-ec", `git init -q; git add file; git -c user.name=a -c user.email=a@example.com commit -qm first; git clone -q --shared . "$0"`, f.spec.Dir)
	clone.Dir, clone.Env = f.root+"/work/mirror", []string{"PATH=" + filepath.Dir(testenv.Program(t, "git")) + ":/bin"}
	must(clone.Output())
	f.spec.Read = append(f.spec.Read, clone.Dir+"/.git/objects")
	f.prints("echo new >file; git log --format=%s; git status -s; git diff | tail -n2; git blame -s HEAD -- file | wc -l", "first\n M file\n-old\n+new\n1")
	f.refuses("cat " + clone.Dir + "/.git/config")
}

func TestRealServices(t *testing.T) {
	testenv.Slow(t, "it starts real servers")
	t.Parallel()
	debian := must(filepath.Glob("/usr/lib/postgresql/*/bin"))
	// The port names the socket in a shared /tmp, where this test may also be running as an ordinary user.
	port := fmt.Sprint("PGPORT=", 20000+os.Getpid()%10000)
	for program, service := range map[string]struct{ start, ask string }{
		"postgres": {
			`initdb --no-sync -A trust -U postgres db >/dev/null && exec postgres -D db -k /tmp`,
			`pg_isready -qh localhost && psql -h /tmp -U postgres -qAtc 'create table t as select 42; table t'`,
		},
		"redis-server": {`redis-server --dir "$TMPDIR"`, `redis-cli incrby n 42`},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			if program != "postgres" || len(debian) == 0 {
				testenv.Program(t, program)
			}
			for _, most := range []policy{hostPolicy(t), underDocker()} {
				f := newFixture(t, most)
				f.spec.Env = append(f.spec.Env, port, "PATH="+strings.Join(append(slices.Clone(debian), os.Getenv("PATH")), ":"))
				f.needNamespaces()
				process := f.start("(" + service.start + ") >log 2>&1")
				f.eventually("the service answers", func() bool {
					select {
					case <-process.done:
						t.Fatalf("the service ended: %s", f.allows("cat log"))
					default:
					}
					return f.run(job.Command{Line: service.ask}).Stdout == "42\n"
				})
			}
		})
	}
}
