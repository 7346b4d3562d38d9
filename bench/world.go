package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
)

const (
	systemPath = "PATH=/usr/bin:/bin"
	// token is what every stand-in accepts.
	token = "token-of-the-stand-ins"
)

// team is the size of a night's work. Files, errors and fixes are for each project.
type team struct {
	projects, files, errors, fixes, pastRuns int
	fixer                                    fixer
}

func usualTeam() team {
	return team{projects: 1, files: 1000, errors: 100, fixes: 1, fixer: builtin()}
}

// world is a team's config and repositories, and stand-ins for its services.
type world struct {
	team
	dir, binary string
	// repo is the last project's, behind the forge.
	repo    string
	model   *model.Server
	servers []*httptest.Server
	// served is the nanoseconds spent in the stand-ins.
	served atomic.Int64
	// steps are those of the last night.
	steps *steps
}

func (b bench) inWorld(ctx context.Context, team team, use func(*world) error) error {
	dir, err := os.MkdirTemp(b.dir, "world")
	if err != nil {
		return err
	}
	w := &world{team: team, dir: dir, binary: b.binary, model: model.New(token, team.fixer.reply)}
	defer w.close()
	if err := w.build(ctx); err != nil {
		return err
	}
	return use(w)
}

func (w *world) close() {
	for _, server := range w.servers {
		server.Close()
	}
}

const projectConfig = `  - name: %s
    sentry: {url: %q, org: acme, project: %[1]s}
    repo: %[3]s/acme/%[1]s.git
    test: sh run-tests.sh
    junit: report.xml
    agent: %[4]s
`

func (w *world) build(ctx context.Context) error {
	tracker, forge := sentry.New("acme", token), gitlab.New(filepath.Join(w.dir, "forge"), token)
	trackerURL, forgeURL := w.serve(tracker), w.serve(forge)
	config := fmt.Appendf(nil, "model: {url: %q}\nlimits: {fixes_per_run: %d, usd_per_day: 1000}\nprojects:\n",
		w.serve(w.model)+"/v1", w.fixes)
	files := projectFiles(w.files, w.errors)
	for n := range w.projects {
		name := projectName(n)
		config = fmt.Appendf(config, projectConfig, name, trackerURL, forgeURL, w.fixer.agent)
		var err error
		if w.repo, err = forge.AddProject("acme/" + name); err != nil {
			return err
		}
		if err := commitFiles(ctx, w.repo, files); err != nil {
			return err
		}
		for n := range w.errors {
			tracker.Add(name, sentry.Issue{Event: bugEvent(n), Events: w.errors - n})
		}
	}
	return os.WriteFile(filepath.Join(w.dir, "autofixd.yaml"), config, 0o600)
}

func projectName(n int) string { return fmt.Sprintf("shop%d", n) }

func (w *world) serve(handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		began := time.Now()
		handler.ServeHTTP(rw, r)
		w.served.Add(int64(time.Since(began)))
	}))
	w.servers = append(w.servers, server)
	return server.URL
}

func (w *world) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, w.binary, args...)
	cmd.Dir = w.dir
	cmd.Env = append([]string{systemPath, "HOME=" + w.dir, "SENTRY_AUTH_TOKEN=" + token, "GITLAB_TOKEN=" + token,
		"XAI_API_KEY=" + token}, w.fixer.env...)
	return cmd
}

// night measures `autofixd run`, less the time in the stand-ins. Every fix must end proven.
func (w *world) night(ctx context.Context) (sample, error) { return w.measure(ctx, watch) }

func (w *world) measure(ctx context.Context, start func(*exec.Cmd) (sample, error)) (sample, error) {
	var stdout bytes.Buffer
	cmd := w.command(ctx, "run", "--json")
	w.steps = &steps{}
	cmd.Stdout, cmd.Stderr = &stdout, w.steps
	w.served.Store(0)
	got, err := start(cmd)
	if err != nil {
		return got, fmt.Errorf("autofixd run: %w\n%s", err, strings.TrimSpace(w.steps.text.String()))
	}
	got.wall -= time.Duration(w.served.Load())
	type attempt struct{ Proven bool }
	var run struct {
		Summary  string
		Attempts []attempt
	}
	if err := json.Unmarshal(stdout.Bytes(), &run); err != nil {
		return got, err
	}
	want := w.projects * w.fixes
	if len(run.Attempts) != want || slices.Contains(run.Attempts, attempt{Proven: false}) {
		return got, fmt.Errorf("the night did not end with %d proven fixes:\n%s", want, run.Summary)
	}
	return got, nil
}
