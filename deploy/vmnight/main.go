// Command vmnight is what .ci/vm runs in the container: one night of the autofixd
// on PATH, against stand-ins and a scripted model, on a Python project whose tests
// use /tmp, Unix sockets and a terminal. It fails unless the fix is proven and
// nothing has crossed the sandbox.
package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
)

//go:embed testdata/shop
var shop embed.FS

const (
	token = "token-of-the-stand-ins"
	// hostSocket is served by .ci/vm, in a folder that it mounts into the container.
	hostSocket    = "/host/host.sock"
	strangersFile = "/tmp/notes"
)

const config = `model: {url: %q}
data_dir: /autofixd/data
work_dir: /autofixd/work
projects:
  - name: shop
    sentry: {url: %q, org: acme, project: shop}
    repo: %s/acme/shop.git
    setup: touch /tmp/from-setup
    test: python3 -m unittest
    services:
      - name: till
        run: test ! -e /tmp/from-setup && python3 -c 'import linux; linux.serve("/tmp/shop.sock")'
        ready: test -S /tmp/shop.sock
`

type night struct {
	dir string

	mu       sync.Mutex
	failures []error
}

func main() {
	log.SetFlags(0)
	dir, err := os.MkdirTemp("", "vmnight")
	if err != nil {
		log.Fatal(err)
	}
	n := &night{dir: dir}
	err = n.run()
	if err := errors.Join(append(n.failures, err)...); err != nil {
		log.Fatal(err)
	}
	log.Print("The night ended Ready, with a scripted model.")
}

func (n *night) fail(reasons ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, reason := range reasons {
		n.failures = append(n.failures, errors.New(reason))
	}
}

func (n *night) run() error {
	// If the container could not reach it either, a refusal would prove nothing.
	conn, err := net.Dial("unix", hostSocket)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := n.serve(); err != nil {
		return err
	}
	want := append(scratchFiles(), strangersFile)
	output, err := n.autofixd("run", "--json").Output()
	var run struct {
		Summary  string
		Attempts []struct{ Proven bool }
	}
	if err := errors.Join(err, json.Unmarshal(output, &run)); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	log.Print(run.Summary)
	if len(run.Attempts) != 1 || !run.Attempts[0].Proven {
		return fmt.Errorf("the night did not end with one proven fix:\n%s", output)
	}
	got := scratchFiles()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		return fmt.Errorf("the night left %q, want %q", got, want)
	}
	return nil
}

// serve starts the stand-ins, which live as long as the program, and writes the config.
func (n *night) serve() error {
	tracker, forge := sentry.New("acme", token), gitlab.New(filepath.Join(n.dir, "forge"), token)
	tracker.Add("shop", sentry.Issue{Event: json.RawMessage(event), Events: 10})
	repo, err := forge.AddProject("acme/shop")
	if err != nil {
		return err
	}
	files, err := fs.Sub(shop, "testdata/shop")
	if err != nil {
		return err
	}
	commit := exec.Command("sh", "-ec", `git init -q; git add .
		git -c user.name=shop -c user.email=shop@example.invalid commit -qm Start
		git push -q "$0" HEAD:refs/heads/main`, repo)
	commit.Dir, commit.Stderr = filepath.Join(n.dir, "shop"), os.Stderr
	if err := os.CopyFS(commit.Dir, files); err != nil {
		return err
	}
	if err := commit.Run(); err != nil {
		return err
	}
	modelURL := httptest.NewServer(model.New(token, n.reply)).URL + "/v1"
	text := fmt.Appendf(nil, config, modelURL, httptest.NewServer(tracker).URL, httptest.NewServer(forge).URL)
	return os.WriteFile(filepath.Join(n.dir, "autofixd.yaml"), text, 0o600)
}

func (n *night) autofixd(args ...string) *exec.Cmd {
	cmd := exec.Command("autofixd", args...)
	cmd.Dir, cmd.Stderr = n.dir, os.Stderr
	cmd.Env = append(os.Environ(), "SENTRY_AUTH_TOKEN="+token, "GITLAB_TOKEN="+token, "XAI_API_KEY="+token)
	return cmd
}

// intrude does what a person might with `docker compose exec` while the fixer's box is open.
func (n *night) intrude() {
	if err := os.WriteFile(strangersFile, []byte("mine"), 0o666); err != nil {
		n.fail(err.Error())
	}
	output, err := n.autofixd("doctor").Output()
	log.Printf("%s", output)
	// It runs the project's tests too, and the fixer's service has the name that they want.
	if err != nil || !strings.Contains(string(output), "Another autofixd in this container") {
		n.fail(fmt.Sprint("doctor failed, or did not notice the night: ", err))
	}
}

func scratchFiles() []string {
	tmp, _ := filepath.Glob("/tmp/*")
	shm, _ := filepath.Glob("/dev/shm/*")
	return append(tmp, shm...)
}
