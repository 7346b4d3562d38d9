// Package demo sets up a night that needs no account: the sample shop in a git
// repository, a stand-in for Sentry that serves its errors, and a config. The
// run itself is the ordinary one.
package demo

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"golang.org/x/tools/txtar"

	"autofixd/internal/demo/shop"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
)

// Options vary the demo.
type Options struct {
	// Scripted puts a script in the model's place.
	Scripted  bool
	NoSandbox bool
	Now       time.Time
}

// Demo is set up and waits for a run.
type Demo struct {
	Config string
	// Repo is the shop's repository, which receives the branches.
	Repo string
	// Work holds only caches.
	Work string
	// Environ holds the stand-ins' tokens.
	Environ []string
	servers []*httptest.Server
}

// On the page a visitor may fix each bug several times, and nobody merges.
const configText = `%ssandbox: {mode: %s}
limits: {open_merge_requests: 50}
projects:
  - name: shop
    sentry: {url: %q, org: demo, project: shop, token_env: DEMO_SENTRY_TOKEN}
    repo: ./shop
    forge: local
    forge_dir: ./forge
    lint: go vet ./...
    test: go test ./...
`

// Start sets the demo up in the empty folder dir.
func Start(dir string, options Options) (*Demo, error) {
	demo := &Demo{
		Config: filepath.Join(dir, "autofixd.yaml"), Repo: filepath.Join(dir, "shop"), Work: filepath.Join(dir, "work"),
	}
	if err := commitShop(demo.Repo, options.Now); err != nil {
		return nil, fmt.Errorf("cannot write the sample shop: %w", err)
	}
	token := rand.Text()
	errors := sentry.New("demo", token)
	bugs := map[string]shop.Bug{}
	for _, bug := range shop.Bugs() {
		added := errors.Add("shop", sentry.Issue{
			Event: bug.Event, Level: string(bug.Level), Events: bug.Events, Users: bug.Users, Rising: bug.Rising,
		})
		bugs[added.ShortID] = bug
	}
	routes := http.NewServeMux()
	routes.Handle("/", errors)
	routes.HandleFunc("/organizations/", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintln(w,
			"This link would open the error in Sentry. The demo's Sentry is a stand-in, and has no pages.")
	})
	sentryServer := httptest.NewServer(routes)
	demo.servers, demo.Environ = append(demo.servers, sentryServer), []string{"DEMO_SENTRY_TOKEN=" + token}

	modelBlock := ""
	if options.Scripted {
		key := rand.Text()
		modelServer := httptest.NewServer(model.New(key, script(bugs)))
		demo.servers, demo.Environ = append(demo.servers, modelServer), append(demo.Environ, "XAI_API_KEY="+key)
		modelBlock = fmt.Sprintf("model: {url: %q, fix: %s, triage: %[2]s}\n", modelServer.URL+"/v1", model.Scripted)
	}
	mode := "auto"
	if options.NoSandbox {
		mode = "none"
	}
	err := os.WriteFile(demo.Config, fmt.Appendf(nil, configText, modelBlock, mode, sentryServer.URL), 0o600)
	if err != nil {
		demo.Close()
		return nil, err
	}
	return demo, nil
}

// Close stops the stand-ins.
func (d *Demo) Close() {
	for _, server := range d.servers {
		server.Close()
	}
}

func commitShop(dir string, now time.Time) error {
	files, err := txtar.FS(&txtar.Archive{Files: shop.Files()})
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	repo, err := git.PlainInitWithOptions(dir, &git.PlainInitOptions{
		InitOptions: git.InitOptions{DefaultBranch: plumbing.Main},
	})
	if err != nil {
		return err
	}
	tree, err := repo.Worktree()
	if err != nil {
		return err
	}
	if err := tree.AddWithOptions(&git.AddOptions{All: true}); err != nil {
		return err
	}
	_, err = tree.Commit("Open the shop", &git.CommitOptions{
		Author: &object.Signature{Name: "autofixd demo", Email: "demo@example.invalid", When: now},
	})
	return err
}
