package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// wantNowhere searches all that autofixd has written, and all that it told the model and the forge.
func (w *world) wantNowhere(secrets ...string) {
	w.t.Helper()
	expect.NoText(w.t, fmt.Sprint(w.model.Requests(), w.gitlab.Issues(shopPath), w.gitlab.MergeRequests(shopPath)), secrets...)
	for _, folder := range []string{"data", "work"} {
		must.Do(filepath.WalkDir(w.path(folder), func(path string, entry fs.DirEntry, err error) error {
			for _, secret := range secrets {
				if err == nil && entry.Type().IsRegular() && strings.Contains(readFile(path), secret) {
					w.t.Errorf("%s holds %s", path, secret)
				}
			}
			return err
		}))
	}
}

func TestOnlySetupHasTheRegistrysCredentials(t *testing.T) {
	t.Parallel()
	const fromEnv, fromFile = "token-from-the-variable", "token-from-the-file"
	w := newConfinedWorld(t)
	w.commit("main", map[string]string{"deps.lock": "\n", "install.sh": `set -e
token=$(sed 's/.*=//' ~/.npmrc); echo "using $token and ${NPM_TOKEN:?}"
cp ~/.npmrc .npmrc; echo "https://ci:$token@registry/a.tgz" > deps.lock
git config --global url."https://ci:$NPM_TOKEN@forge/".insteadOf https://forge/; env > ~/install.log
`})
	w.addBug("price", sentry.Issue{})
	w.configure("", "setup: sh install.sh\nsetup_env: [NPM_TOKEN]\nsetup_files: {~/.npmrc: npmrc}\nlint: '[ -z \"$NPM_TOKEN\" ] && [ ! -e ~/.npmrc ]'")
	w.write("npmrc", "//registry/:_authToken="+fromFile+"\n")
	expect.Text(t, w.exec("run").wantCode(exitUsage).stderr, "NPM_TOKEN, which setup_env names, is not set")
	expect.Equal(t, "model requests", len(w.model.Requests()), 0)

	w.write(".env", "NPM_TOKEN="+fromEnv)
	w.setScript(script{fix: rounds(model.Shell("env; cat deps.lock ~/.gitconfig ~/install.log").And(writeTest("price"), writeFix("price")))})
	ended := w.exec("run", "--json").wantCode(exitOK)
	run := wantOutcomes(t, decode[runJSON](ended), "SHOP-1 ready")
	expect.NoText(t, readFile(run.Attempts[0].Patch), "deps.lock", ".npmrc")
	shown := w.exec("show", fmt.Sprint(run.Run)).wantCode(exitOK).stdout
	expect.Text(t, shown, "using [secret] and [secret]", "https://ci:[secret]@registry/a.tgz", "setup left a credential in 4 files")
	expect.NoText(t, ended.stdout+ended.stderr+shown, fromEnv, fromFile)
	w.wantNowhere(fromEnv, fromFile)
	must.Get(os.Stat(w.path("npmrc")))
}
