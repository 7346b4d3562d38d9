package verify

import (
	"testing"

	"autofixd/internal/job"
)

func TestOnlyComments(t *testing.T) {
	for _, row := range []struct {
		name, before, after string
		want                bool
	}{
		{"a.js", "f()\n", "// why\n\nf() /* and how */\n", true},
		{"a.go", "f() // it's old\r\ng()\r\n", "f()\r\n// it's new\r\ng()\r\n", true},
		{"a.py", "def f():\n    return 1\n", "def f():\n    \"\"\"One.\"\"\"\n    # why\n    return 1\n", true},
		{"a.py", "x = 'a # b'\n", "x = 'a # c'\n", false},
		{"a.py", "x = a // 2\n", "x = a // 3\n", false},
		{"a.py", "if a:\n    f()\n    g()\n", "if a:\n    f()\n# always\ng()\n", false},
		{"a.py", "q = f(\n    \"\"\"a\"\"\")\n", "q = f(\n    \"\"\"b\"\"\")\n", false},
		{"a.js", "f()\n", "// f()\n", false},
		{"a.js", "x = `\n // a\n`\n", "x = `\n // b\n`\n", false},
		{"a.js", "/^http:\\/\\//.test(a)\n", "/^http:\\/\\//.test(b)\n", false},
		{"a.go", "//go:embed a\nvar f FS\n", "//go:embed a b\nvar f FS\n", false},
		{"a.sh", "#!/bin/sh\n", "#!/bin/bash\n", false},
		{"a.sh", "f\r\n", "f\n", false},
		{"a.txt", "# a\n", "# b\n", false},
	} {
		changed := files{{job.FileChange{Path: row.name}, row.before, row.after}, {job.FileChange{Path: "NEWS.md"}, "", "Mended."}}
		if got := changed.onlyComments(); got != row.want {
			t.Errorf("%s, from %q to %q: %t", row.name, row.before, row.after, got)
		}
	}
}
