package shop_test

import (
	"bytes"
	"encoding/json"
	"go/format"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"autofixd/internal/demo/shop"
	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames"
	"autofixd/internal/source/sentry"
	"autofixd/internal/testenv"
)

const compiles = "it compiles the shop and its tests"

func TestShopIsGreen(t *testing.T) {
	testenv.Slow(t, compiles)
	dir := unpack(t)
	for _, module := range []string{dir, filepath.Join(dir, "server")} {
		if output, err := goCommand(module, "vet", "./...").CombinedOutput(); err != nil {
			t.Errorf("go vet: %v\n%s", err, output)
		}
	}
	if failed, output := goTest(t, dir); failed != nil {
		t.Errorf("%v fail:\n%s", failed, output)
	}
}

func TestShopIsFormatted(t *testing.T) {
	for _, file := range shop.Files() {
		if formatted, _ := format.Source(file.Data); strings.HasSuffix(file.Name, ".go") && !bytes.Equal(formatted, file.Data) {
			t.Errorf("%s is not formatted", file.Name)
		}
	}
}

func TestFixes(t *testing.T) {
	testenv.Slow(t, compiles)
	for i, want := range []struct{ before, after []string }{
		{before: []string{"TestPickupIsTaxedAtTheShop"}},
		{before: []string{"TestPlanKeepsTheOddCents"}, after: []string{"TestInstalmentsAreEqual"}},
	} {
		bug := shop.Bugs()[i]
		t.Run(bug.Name, func(t *testing.T) {
			dir := unpack(t)
			write(t, dir, bug.Test.Path, bug.Test.Content)
			production := parse(t, bug).Exceptions[0].Value
			if failed, output := goTest(t, dir); !slices.Equal(failed, want.before) || !strings.Contains(output, production) {
				t.Errorf("before the edit %v fail, want %v with %q:\n%s", failed, want.before, production, output)
			}
			source, _ := tree{}.ReadFile(bug.Edit.Path)
			if count := strings.Count(string(source), bug.Edit.Old); count != 1 {
				t.Fatalf("the text to replace occurs %d times", count)
			}
			write(t, dir, bug.Edit.Path, strings.Replace(string(source), bug.Edit.Old, bug.Edit.New, 1))
			if failed, output := goTest(t, dir); !slices.Equal(failed, want.after) {
				t.Errorf("after the edit %v fail, want %v:\n%s", failed, want.after, output)
			}
		})
	}
}

// A frame that has drifted means that the shop changed and go generate was not run.
func TestEventsComeFromThisShop(t *testing.T) {
	want := map[string]struct{ path, function, url string }{
		"pickup":      {"order/price.go", "Order.destination", "/api/orders"},
		"instalments": {"api/api.go", "(*Shop).offerInstalments", "/api/instalments"},
		"gateway":     {"api/api.go", "(*Shop).pay", "/api/payments"},
	}
	mapper := frames.NewMapper(tree{}, frames.Mapping{})
	for _, bug := range shop.Bugs() {
		event, want := parse(t, bug), want[bug.Name]
		sites := mapper.Sites(event)
		if len(sites) == 0 || sites[0].Path != want.path || sites[0].Function != want.function ||
			slices.ContainsFunc(sites, func(site job.Site) bool { return site.Drift != job.DriftNone }) {
			t.Errorf("%s: sites are %+v, want unchanged lines from %+v", bug.Name, sites, want)
		}
		if event.Request.URL != "http://shop.example.com"+want.url || event.Request.Body == "" || len(event.Breadcrumbs) != 1 ||
			!slices.Contains(event.User, crash.Pair{Name: "email", Value: "customer-4711@example.com"}) ||
			!slices.Contains(event.Tags, crash.Pair{Name: "level", Value: string(bug.Level)}) {
			t.Errorf("%s: the request, breadcrumb, user or level is missing: %+v", bug.Name, event)
		}
		for _, other := range shop.Bugs() {
			if strings.Contains(event.Title, other.Symptom) != (other.Name == bug.Name) {
				t.Errorf("the symptom %q does not tell whether %q is %s", other.Symptom, event.Title, other.Name)
			}
		}
		if local := regexp.MustCompile(`"(abs_path|modules)"|"filename": "/|autofixd`).Find(bug.Event); local != nil {
			t.Errorf("%s: the event holds %s, which comes from the machine that captured it", bug.Name, local)
		}
	}
}

func parse(t *testing.T, bug shop.Bug) *crash.Occurrence {
	t.Helper()
	event, err := sentry.ParseEvent(bug.Event)
	if err != nil {
		t.Fatal(err)
	}
	return event
}

type tree struct{}

func (tree) Files() (names []string) {
	for _, file := range shop.Files() {
		names = append(names, file.Name)
	}
	return names
}

func (tree) ReadFile(name string) ([]byte, error) {
	for _, file := range shop.Files() {
		if file.Name == name {
			return file.Data, nil
		}
	}
	return nil, fs.ErrNotExist
}

func unpack(t *testing.T) string {
	t.Helper()
	files, err := txtar.FS(&txtar.Archive{Files: shop.Files()})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func goCommand(dir string, args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	return command
}

// goTest names the tests that fail.
func goTest(t *testing.T, dir string) (failed []string, output string) {
	t.Helper()
	report, err := goCommand(dir, "test", "-json", "./...").CombinedOutput()
	passed := 0
	for line := range bytes.Lines(report) {
		var event struct{ Action, Test, Output string }
		if json.Unmarshal(line, &event) != nil || event.Action == "build-fail" {
			t.Fatalf("go test did not run:\n%s", report)
		}
		output += event.Output
		switch {
		case event.Test != "" && event.Action == "fail":
			failed = append(failed, event.Test)
		case event.Test != "" && event.Action == "pass":
			passed++
		}
	}
	if passed == 0 || (err != nil) != (failed != nil) {
		t.Fatalf("go test ended with %v after %d passes and the failures %v:\n%s", err, passed, failed, output)
	}
	return failed, output
}
