package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

var releaseToRecord = flag.String("record", "", "the `checkout` of a release to record in "+releasesFolder)

const (
	// releasesFolder has a folder for each release, which is never edited.
	releasesFolder = "testdata/releases"

	surfaceFile    = "surface.txt"
	forgeFile      = "forge.json"
	repositoryFile = "repository.fast-export"
	foldersFile    = "folders.zip"
)

// recordedForge is the forge as a release left it, and the time at which it did.
type recordedForge struct {
	Time    time.Time
	Project gitlab.Saved
}

// recordedBug is an error of a recording. Its name says how far the release got with it.
type recordedBug struct{ project, name string }

// recordedBugs are in the order of their ids. A run first finishes what its project's last left
// undone, so each kill needs a project of its own.
func recordedBugs() []recordedBug {
	return []recordedBug{
		{"shop", "revised"}, {"shop", "merged"}, {"shop", "declined"}, {"shop", "open"}, {"shop", "given_up"},
		{"blog", "killed_in_checks"}, {"wiki", "killed_after_issue"}, {"mail", "killed_after_push"},
	}
}

// newLastingWorld gives the services names that stay, since markers and trailers hold them.
// A proxy on loopback stands for all three.
func newLastingWorld(t *testing.T, top string) *world {
	w := newWorld(t)
	services := http.NewServeMux()
	services.Handle("sentry.test/", w.sentry)
	services.Handle("gitlab.test/", w.gitlab)
	services.Handle("model.test/", w.model)
	w.sentryURL, w.gitlabURL, w.modelURL = "http://sentry.test", "http://gitlab.test", "http://model.test"
	w.apart, w.confined, w.env = true, false, append(w.env, "HTTP_PROXY="+w.serve(services))
	config := fmt.Sprintf("model: {url: %s/v1}\nlimits: {open_merge_requests: 9}\n%s\nprojects:\n", w.modelURL, top)
	for _, name := range []string{"shop", "blog", "wiki", "mail"} {
		w.sentry.AddProject(name)
		config += w.project(name, "")
	}
	w.write("autofixd.yaml", config)
	return w
}

// TestRecordARelease is a tool: see "Tests" in docs/architecture.md.
func TestRecordARelease(t *testing.T) {
	if *releaseToRecord == "" {
		t.Skip("-record names no checkout")
	}
	checkout, binary := *releaseToRecord, filepath.Join(t.TempDir(), "autofixd")
	output, err := exec.Command("go", "build", "-C", checkout, "-o", binary, "./cmd/autofixd").CombinedOutput()
	if err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	w := newLastingWorld(t, "")
	w.binary = binary
	w.leaveCasesOfEachKind()
	surface := surfaceOf(t, binary, checkout)

	folder := filepath.Join(releasesFolder, strings.TrimSpace(gitOutput(checkout, "describe", "--always", "--tags")))
	must.Do(os.MkdirAll(releasesFolder, 0o755))
	must.Do(os.Mkdir(folder, 0o755))
	must.Do(os.Remove(w.path("autofixd.yaml")))
	var folders bytes.Buffer
	archive := zip.NewWriter(&folders)
	must.Do(archive.AddFS(os.DirFS(w.dir)))
	must.Do(archive.Close())
	forge := recordedForge{time.Now().UTC(), must.Get(w.gitlab.Save(shopPath))}
	files := map[string]string{
		surfaceFile:    strings.Join(surface, "\n") + "\n",
		forgeFile:      string(must.Get(json.MarshalIndent(forge, "", "\t"))) + "\n",
		repositoryFile: gitOutput(w.repo, "fast-export", "--all"),
		foldersFile:    folders.String(),
	}
	must.Do(os.Mkdir(filepath.Join(folder, "prompts"), 0o755))
	for _, path := range must.Get(filepath.Glob(filepath.Join(checkout, "prompts", "*.*"))) {
		if filepath.Ext(path) != ".go" {
			files["prompts/"+filepath.Base(path)] = readFile(path)
		}
	}
	for name, content := range files {
		must.Do(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
}

func (w *world) leaveCasesOfEachKind() {
	named := map[string][]string{}
	for _, bug := range recordedBugs() {
		w.commit("main", map[string]string{"lib/" + bug.name + ".sh": bug.name + "() { echo wrong; }\n"})
		added := w.sentry.Add(bug.project, sentry.Issue{Event: bugEvent(bug.name, "")})
		named[bug.name] = []string{"--project", bug.project, "--issue", added.ShortID}
	}
	for i, name := range []string{"revised", "merged", "declined", "open"} {
		wantOutcomes(w.t, w.run(named[name]...), fmt.Sprintf("SHOP-%d ready", i+1))
	}
	must.Do(w.gitlab.Merge(shopPath, 2))
	must.Do(w.gitlab.CloseMergeRequest(shopPath, 3))
	w.ask("Please say that this was revised.")
	w.setScript(script{fix: revising(model.Shell("echo '# revised' >> lib/revised.sh"), "[1] I added a line.")})
	w.run("--project", "shop", "--follow-up")
	w.wantCommits(2)

	w.setScript(script{fix: always(model.HTTPError(http.StatusBadRequest, `{"error":"content refused"}`))})
	for range 4 {
		wantOutcomes(w.t, w.runExiting(exitFailed, named["given_up"]...), "SHOP-5 failed error")
	}
	expect.Text(w.t, w.run("--project", "shop").Summary, "1 given up on")

	review, asked := hanging()
	w.setScript(script{review: review})
	w.killWhen(asked, "--project", "blog")
	w.setScript(script{})
	w.killAt("/issues", true, "--project", "wiki")
	w.killAt("/git-receive-pack", true, "--project", "mail")
	w.wantOpened(opened{issues: 6, branches: 4, mergeRequests: 4})
}
