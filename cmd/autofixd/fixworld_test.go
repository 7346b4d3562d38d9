package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"autofixd/internal/testenv/must"
)

// newFixWorld has an empty checkout in the folder shop, a config with no projects
// beside it, and no secret but the model's key.
func newFixWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.apart = true
	w.unset("SENTRY_AUTH_TOKEN")
	w.unset("GITLAB_TOKEN")
	w.configureFix("")
	gitOutput(w.dir, "init", "-q", "-b", "main", "shop")
	return w
}

func (w *world) configureFix(keys string) {
	w.write("autofixd.yaml", fmt.Sprintf("model: {url: %q}\n%s\n%s\n", w.modelURL+"/v1", keys, w.sandboxKey()))
}

// newShellCheckout has the committed bug "total is wrong".
func newShellCheckout(t *testing.T) *world {
	t.Helper()
	w := newFixWorld(t)
	w.lay(map[string]string{
		"run-tests.sh": runTests, "lint.sh": "sh -n lib/total.sh\n", "lib/total.sh": "total() { echo wrong; }\n", "tests/true_test.sh": "true\n",
	})
	w.commitAll()
	return w
}

// shellFix is the command line for newShellCheckout.
func shellFix(more ...string) []string {
	return append([]string{"fix", "--repo", "shop", "--test", "sh run-tests.sh", "--lint", "sh lint.sh"}, more...)
}

func (w *world) lay(files map[string]string) {
	for name, content := range files {
		must.Do(os.MkdirAll(filepath.Dir(w.path("shop", name)), 0o755))
		must.Do(os.WriteFile(w.path("shop", name), []byte(content), 0o644))
	}
}

func (w *world) commitAll() {
	gitOutput(w.path("shop"), "add", ".")
	gitOutput(w.path("shop"), "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Open the shop")
}

// inCheckout runs a script there as its owner would.
func (w *world) inCheckout(script string) string {
	w.t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = w.path("shop")
	output, err := command.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// watchCheckout returns a check that nothing in the checkout, .git included, has been written since.
func (w *world) watchCheckout() (wantUntouched func()) {
	stamps := func() string {
		var all strings.Builder
		must.Do(filepath.Walk(w.path("shop"), func(path string, info fs.FileInfo, err error) error {
			fmt.Fprintln(&all, path, info.Mode(), info.Size(), info.ModTime())
			return err
		}))
		return all.String()
	}
	before := stamps()
	return func() {
		w.t.Helper()
		if after := stamps(); after != before {
			w.t.Fatalf("the checkout was written. It is\n%s\nand was\n%s", after, before)
		}
	}
}

// awaitInCopy waits until the first fix's fixer has written a file.
func (w *world) awaitInCopy(name string) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if text, _ := os.ReadFile(w.path(".cache/autofixd/work/1/current/repo", name)); len(text) > 0 {
			return
		}
	}
	w.t.Fatalf("the fixer never wrote %s", name)
}

// summaryLine returns the value after a label of a fix's summary.
func summaryLine(t testing.TB, summary, label string) string {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + label + `: +([^\r\n]*)`).FindStringSubmatch(summary)
	if match == nil {
		t.Fatalf("there is no line %q in:\n%s", label, summary)
	}
	return match[1]
}
