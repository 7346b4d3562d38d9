package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func testRunners(t *testing.T) string {
	t.Helper()
	runners := os.Getenv("AUTOFIXD_TEST_RUNNERS")
	if runners == "" {
		testenv.Missing(t, "AUTOFIXD_TEST_RUNNERS is not set; see .ci/runners")
	}
	return runners
}

// wantProvenFix fixes with no command given, and returns the steps.
func (w *world) wantProvenFix() string {
	w.t.Helper()
	wantUntouched := w.watchCheckout()
	ended := w.exec("fix", "--json", "--repo", "shop", "the total is off").wantCode(exitOK)
	wantUntouched()
	expect.Equal(w.t, "proven", wantOutcomes(w.t, decode[runJSON](ended), "FIX-1 ready").Attempts[0].Proven, true)
	return ended.stderr
}

func TestFixUsesTheNodeModulesOfAWorkspace(t *testing.T) {
	t.Parallel()
	runners := testRunners(t)
	w := newFixWorld(t)
	w.useToolchains()
	w.lay(map[string]string{
		".gitignore":                          "node_modules\n",
		"package.json":                        `{"workspaces": ["packages/*"], "scripts": {"test": "mocha"}}`,
		"packages/cart/index.js":              "exports.total = (a, b) => require('minus')(a, b)\n",
		"test/cart.js":                        "it('loads', () => { require('cart') })\n",
		"packages/cart/node_modules/minus.js": "module.exports = (a, b) => a - b\n",
	})
	w.commitAll()
	// Mocha and what it needs, without the larger runners.
	w.inCheckout("mkdir node_modules; tar -C " + runners + "/node_modules -c --exclude='./@[belorv]*' --exclude='./@jest' --exclude='./jest*' --exclude='./vite*' " +
		"--exclude=./bun --exclude=./rollup --exclude=./caniuse-lite . | tar -C node_modules -x; ln -s ../packages/cart node_modules/cart")
	w.setScript(script{fix: rounds(model.EditFile("packages/cart/index.js", "(a, b)\n", "(a, -b)\n").
		And(model.WriteFile("test/total.js", "it('adds', () => require('assert').equal(require('cart').total(1, 2), 3))\n")))})
	expect.Text(t, w.wantProvenFix(), "test: npm run test (from package.json)", "dependencies: node_modules, packages/cart/node_modules")
}

func TestFixPointsAnEditableInstallAtTheCopy(t *testing.T) {
	t.Parallel()
	python := filepath.Join(testRunners(t), "venv/bin/python")
	w := newFixWorld(t)
	w.useToolchains()
	w.lay(map[string]string{
		"pyproject.toml":       "[project]\nname = 'shop'\nversion = '1'\n",
		"src/shop/__init__.py": "def total(a, b):\n    return a - b\n",
		"tests/test_loads.py":  "def test_loads():\n    import shop\n",
	})
	w.commitAll()
	w.inCheckout(python + " -m venv --without-pip --system-site-packages .venv")
	// These are the files that `pip install -e .` leaves, which would need a network to build them.
	site := ".venv/lib/" + filepath.Base(must.Get(filepath.Glob(w.path("shop/.venv/lib/python*")))[0]) + "/site-packages/"
	w.lay(map[string]string{
		site + "__editable__.shop-1.pth":          w.path("shop/src") + "\n",
		site + "shop-1.dist-info/METADATA":        "Name: shop\nVersion: 1\n",
		site + "shop-1.dist-info/RECORD":          "__editable__.shop-1.pth,,\n",
		site + "shop-1.dist-info/direct_url.json": `{"dir_info": {"editable": true}, "url": "file://` + w.path("shop") + `"}`,
	})
	w.setScript(script{fix: rounds(model.EditFile("src/shop/__init__.py", "a - b", "a + b").
		And(model.WriteFile("tests/test_total.py", "from shop import total\n\ndef test_adds():\n    assert total(1, 2) == 3\n")))})
	expect.Text(t, w.wantProvenFix(), "test: python3 -m pytest", "the editable install of shop is pointed at the copy")

	w.lay(map[string]string{site + "__editable__.shop-1.pth": w.path("shop/build/links") + "\n"})
	run := decode[runJSON](w.exec("fix", "--json", "--repo", "shop", "--test", "PYTHONPATH=src .venv/bin/python -m pytest", "the total is off").wantCode(exitOK))
	expect.Text(t, wantOutcomes(t, run, "FIX-2 draft editable_install").Summary, "could not be pointed at the copy")
}

func TestFixUsesGosModuleCache(t *testing.T) {
	t.Parallel()
	w := newFixWorld(t)
	w.useToolchains()
	ask := func(args ...string) string {
		return strings.TrimSpace(string(must.Get(exec.Command("go", args...).Output())))
	}
	w.env = append(w.env, "GOMODCACHE="+ask("env", "GOMODCACHE"))
	w.lay(map[string]string{
		"go.mod":  "module shop\n\ngo 1.26.0\n\nrequire " + ask("list", "-m", "golang.org/x/sync") + "\n",
		"go.sum":  readFile("../../go.sum"),
		"shop.go": "package shop\n\nimport _ \"golang.org/x/sync/errgroup\"\n",
	})
	// Listing needs the module as a build does, and compiles nothing.
	w.setScript(script{fix: rounds(model.Shell("go list -f '{{.GoFiles}}' golang.org/x/sync/errgroup"))})
	ended := w.exec("fix", "--repo", "shop", "--test", "", "--lint", "", "the total is off").wantCode(exitOK)
	expect.Text(t, ended.stderr, "dependencies: Go's module cache", "errgroup.go", "[exit 0]")
}
