package installed

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/system/disk"
	"autofixd/internal/workspace"
)

// lay writes files under dir. $ stands for dir, and "-> " starts a link.
func lay(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path, content := filepath.Join(dir, name), strings.ReplaceAll(content, "$", dir)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func install(t *testing.T, dir string, contents checkout.Contents, environ ...string) *Dependencies {
	t.Helper()
	lay(t, dir, map[string]string{"copy/src/shop/__init__.py": "", "shop/src/shop/__init__.py": ""})
	source := &checkout.Checkout{Root: dir + "/shop", Main: dir + "/main"}
	found := Find(t.Context(), source, contents, ".", workspace.Place{Repo: dir + "/copy", Home: dir + "/home"}, environ)
	if err := found.Install(t.Context()); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEditableInstalls(t *testing.T) {
	for name, c := range map[string]struct {
		source, file, pointer, want string
		objections                  int
	}{
		"a path file":               {"shop", "shop.pth", "$/shop/src\n", "$/copy/src\n", 0},
		"an import hook":            {"shop", "finder.py", "MAPPING = {'shop': '$/shop/src/shop'}", "MAPPING = {'shop': '$/copy/src/shop'}", 0},
		"of the main work tree":     {"main", "shop.pth", "$/main/src", "$/copy/src", 0},
		"of another project":        {"shop2", "shop.pth", "$/shop2/src", "$/shop2/src", 0},
		"through an ignored folder": {"shop", "shop.pth", "$/shop/build/links", "$/copy/build/links", 1},
		"by another spelling":       {"shop", "shop.pth", "$/alias/src", "$/alias/src", 1},
	} {
		dir := disk.RealPath(t.TempDir())
		const site = "venv/lib/python3.12/site-packages/"
		lay(t, dir, map[string]string{
			"venv/pyvenv.cfg": "", "venv/bin/pytest": "#!$/venv/bin/python\n", site + "library/__init__.py": "kept", site + c.file: c.pointer,
			site + "shop-1.dist-info/RECORD":          c.file + ",,\n",
			site + "shop-1.dist-info/direct_url.json": `{"url": "file://$/` + c.source + `", "dir_info": {"editable": true}}`,
		})
		found := install(t, dir, checkout.Contents{Files: []string{"src/shop/__init__.py"}}, "VIRTUAL_ENV="+dir+"/venv")
		for file, want := range map[string]string{site + c.file: c.want, "venv/bin/pytest": "#!$/home/venv/bin/python\n", site + "library/__init__.py": "kept"} {
			if got, _ := os.ReadFile(filepath.Join(dir, "home", file)); string(got) != strings.ReplaceAll(want, "$", dir) {
				t.Errorf("%s: %s holds %q, want %q", name, file, got, want)
			}
		}
		if len(found.Objections) != c.objections {
			t.Errorf("%s: the objections are %v", name, found.Objections)
		}
	}
}

func TestWithNoVirtualEnvironmentTheCopyComesFirstOnPythonsPath(t *testing.T) {
	dir := disk.RealPath(t.TempDir())
	lay(t, dir, map[string]string{"bin/python3": "#!/bin/sh\necho $/site\n", "site/shop.egg-link": "$/shop/src\n../"})
	t.Setenv("PATH", dir+"/bin")
	found := install(t, dir, checkout.Contents{Files: []string{"setup.py"}})
	if !slices.Contains(found.Env, "PYTHONPATH="+dir+"/copy/src") || len(found.Objections) > 0 {
		t.Errorf("the environment is %q, and the objections are %v", found.Env, found.Objections)
	}
}

func TestNodeModulesLeadToTheCopy(t *testing.T) {
	dir := disk.RealPath(t.TempDir())
	lay(t, dir, map[string]string{
		"shop/node_modules/.bin/tool": `NODE_PATH="$/shop/node_modules/a:$/shop/node_modules/b"`, "shop/node_modules/a/.env": "KEY=1",
		"shop/node_modules/absolute": "-> $/shop/src", "shop/node_modules/relative": "-> ../src",
	})
	install(t, dir, checkout.Contents{Installed: []string{"node_modules"}})
	modules := dir + "/copy/node_modules"
	if got, _ := os.ReadFile(modules + "/.bin/tool"); string(got) != `NODE_PATH="`+modules+"/a:"+modules+`/b"` {
		t.Errorf("the launcher holds %s", got)
	}
	for _, link := range []string{"/absolute", "/relative"} {
		if got := disk.RealPath(modules + link); got != dir+"/copy/src" {
			t.Errorf("%s leads to %s", link, got)
		}
	}
	if _, err := os.Stat(modules + "/a/.env"); err == nil {
		t.Error("a .env file was copied")
	}
}

func TestACommittedLinkToTheVirtualEnvironmentIsNotWrittenThrough(t *testing.T) {
	dir := disk.RealPath(t.TempDir())
	lay(t, dir, map[string]string{
		"venv/pyvenv.cfg": "", "venv/bin/activate": "VIRTUAL_ENV='$/shop/.venv'", "shop/.venv": "-> $/venv", "copy/.venv": "-> $/venv",
	})
	install(t, dir, checkout.Contents{Files: []string{".venv", "setup.py"}}, "VIRTUAL_ENV="+dir+"/shop/.venv")
	for venv, names := range map[string]string{"/venv": "/shop/.venv", "/home/venv": "/home/venv"} {
		if got, _ := os.ReadFile(dir + venv + "/bin/activate"); string(got) != "VIRTUAL_ENV='"+dir+names+"'" {
			t.Errorf("the script in %s holds %s", venv, got)
		}
	}
}

func TestAVirtualEnvironmentAtTheRootIsRefusedWithARemedy(t *testing.T) {
	dir := disk.RealPath(t.TempDir())
	lay(t, dir, map[string]string{"shop/pyvenv.cfg": "", "shop/setup.py": "", "copy/setup.py": "", "alias": "-> $/shop"})
	source := &checkout.Checkout{Root: dir + "/shop", Main: dir + "/shop"}
	for _, venv := range []string{"/shop", "/alias"} {
		found := Find(t.Context(), source, checkout.Contents{Files: []string{"setup.py"}}, ".",
			workspace.Place{Repo: dir + "/copy", Home: dir + "/home"}, []string{"VIRTUAL_ENV=" + dir + venv})
		err := found.Install(t.Context())
		if job.KindOf(err) != job.Misconfigured || !strings.Contains(err.Error(), "python3 -m venv .venv") {
			t.Errorf("with VIRTUAL_ENV at %s the error is %v", venv, err)
		}
	}
}
