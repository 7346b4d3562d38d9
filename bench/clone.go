package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"autofixd/internal/system/remote"
	"autofixd/internal/vcs"
)

const (
	longHistory = 20_000
	largeFile   = 100 << 20
	// fetchRole makes this program fetch, so that a process has that cost alone.
	fetchRole = "--fetch"
)

// fetchInto does what a night does first.
func fetchInto(ctx context.Context, dir, url string) error {
	mirror, err := vcs.OpenMirror(dir, vcs.Remote{URL: url, Retry: remote.DefaultPolicy()})
	if err == nil {
		_, err = mirror.Fetch(ctx, "main")
	}
	return err
}

func (b bench) clone(ctx context.Context) error {
	repos, err := os.MkdirTemp(b.dir, "repos")
	if err != nil {
		return err
	}
	program, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	server := httptest.NewServer(&cgi.Handler{Path: program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + repos, "GIT_HTTP_EXPORT_ALL=1"}})
	defer server.Close()
	for name, commits := range map[string]int{"large.git": longHistory, "small.git": 1} {
		if err := writeHistory(ctx, filepath.Join(repos, name), commits); err != nil {
			return err
		}
	}
	var mirror string
	fetch := func(dir, name string) (sample, error) {
		return watch(exec.CommandContext(ctx, "/proc/self/exe", fetchRole, dir, server.URL+"/"+name))
	}
	got, err := b.inTurn(func() (_ sample, err error) {
		if mirror, err = os.MkdirTemp(b.dir, "mirror"); err != nil {
			return sample{}, err
		}
		return fetch(mirror, "large.git")
	}, func() (sample, error) {
		return watch(exec.CommandContext(ctx, "git", "clone", "--bare", server.URL+"/large.git", mirror+".git"))
	})
	if err != nil {
		return err
	}
	compare("a first clone, CPU", "ms", got[0].cpu.Seconds()*1e3, got[1].cpu.Seconds()*1e3, 1.5)
	compareMemory("a first clone", got[0], got[1], 2)

	large := func() (sample, error) { return fetch(mirror, "large.git") }
	small := func() (sample, error) { return fetch(mirror+"-small", "small.git") }
	// The night after a fetch checks the new pack, once.
	for _, settle := range []side{large, small, small} {
		if _, err := settle(); err != nil {
			return err
		}
	}
	if got, err = b.inTurn(large, small); err == nil {
		compare("nothing new, against one commit, CPU", "ms", got[0].cpu.Seconds()*1e3, got[1].cpu.Seconds()*1e3, noTarget)
	}
	return err
}

// writeHistory makes commits that each add a line to three of 2,000 files. A long one once had a large file.
func writeHistory(ctx context.Context, repo string, commits int) error {
	if _, err := git(ctx, "", nil, "init", "--bare", "--initial-branch=main", repo); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	go func() {
		stream, random, files := bufio.NewWriter(writer), rand.NewChaCha8([32]byte{}), map[string]string{}
		for n := range commits {
			fmt.Fprintf(stream, "commit refs/heads/main\ncommitter bench <bench@example.invalid> %d +0000\ndata 4\nWork\n",
				1700000000+n)
			for range 3 {
				name := sourcePath("src", int(random.Uint64()%2000))
				files[name] += strings.Repeat(fmt.Sprintf("export const value = %d;\n", random.Uint64()), 4)
				fmt.Fprintf(stream, "M 644 inline %s\ndata %d\n%s\n", name, len(files[name]), files[name])
			}
			switch n {
			case 100:
				fmt.Fprintf(stream, "M 644 inline dump\ndata %d\n", largeFile)
				_, _ = io.CopyN(stream, random, largeFile)
			case 101:
				fmt.Fprintln(stream, "D dump")
			}
		}
		writer.CloseWithError(stream.Flush())
	}()
	_, err := git(ctx, repo, reader, "-c", "core.compression=1", "fast-import", "--quiet")
	if err == nil {
		_, err = git(ctx, repo, nil, "-c", "core.compression=1", "-c", "core.bigFileThreshold=10m", "repack", "-adfq")
	}
	return err
}
