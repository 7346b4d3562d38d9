package detect

import (
	"fmt"
	"testing"
	"testing/fstest"
)

func TestNearest(t *testing.T) {
	const scripts = `{"scripts": {"test": "vitest", "lint": "eslint ."}}`
	type files = map[string]string
	for name, c := range map[string]struct {
		files     files
		dir, want string
	}{
		"nothing":              {files{"README.md": ""}, ".", ".||"},
		"Go before make":       {files{"go.mod": "", "Makefile": "test:\nlint:\n"}, ".", ".|go test ./...|go vet ./..."},
		"Go from a package":    {files{"go.mod": "", "a/b/b.go": ""}, "a/b", ".|go test ./...|go vet ./..."},
		"npm, with a BOM":      {files{"package.json": "\uFEFF" + scripts}, ".", ".|npm run test|npm run lint"},
		"npm's placeholder":    {files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ".", ".||"},
		"a broken manifest":    {files{"package.json": "{"}, ".", ".||"},
		"a pnpm workspace":     {files{"pnpm-lock.yaml": "", "packages/a/package.json": scripts}, "packages/a", "packages/a|pnpm run test|pnpm run lint"},
		"Yarn":                 {files{"package.json": scripts, "yarn.lock": ""}, ".", ".|yarn run test|yarn run lint"},
		"the named manager":    {files{"package.json": `{"packageManager": "pnpm@9", "scripts": {"test": "x"}}`, "yarn.lock": ""}, ".", ".|pnpm run test|"},
		"a strange manager":    {files{"package.json": `{"packageManager": "rm -rf x", "scripts": {"test": "x"}}`}, ".", ".|npm run test|"},
		"Bun with no script":   {files{"package.json": "{}", "bun.lock": ""}, ".", ".|bun test|"},
		"pytest and Ruff":      {files{"pyproject.toml": "[tool.ruff]", "tests/test_a.py": ""}, ".", ".|python3 -m pytest|ruff check ."},
		"from a tests folder":  {files{"setup.cfg": "[flake8]", "tests/test_a.py": ""}, "tests", ".|python3 -m pytest|flake8"},
		"Django with assets":   {files{"manage.py": "", "package.json": `{"scripts": {"build": "vite"}}`}, ".", ".|python3 manage.py test|"},
		"Django under pytest":  {files{"manage.py": "", "pytest.ini": ""}, ".", ".|python3 -m pytest|"},
		"make":                 {files{"Makefile": "all test: build\r\nlint:\r\n"}, ".", ".|make test|make lint"},
		"make's other targets": {files{"Makefile": ".PHONY: test\ntest := 1\nunit-test:\nlint-fix:\ncheck:\n"}, ".", ".|make check|"},
	} {
		repo := fstest.MapFS{}
		for path, content := range c.files {
			repo[path] = &fstest.MapFile{Data: []byte(content)}
		}
		found := Nearest(repo, c.dir)
		if got := fmt.Sprintf("%s|%s|%s", found.Dir, found.Test.Line, found.Lint.Line); got != c.want {
			t.Errorf("%s: found %q, want %q", name, got, c.want)
		}
		if _, exists := repo[found.Test.From]; found.Test.Line != "" && !exists {
			t.Errorf("%s: the test command is said to come from %q", name, found.Test.From)
		}
	}
}
