package runner

import (
	"testing"

	"autofixd/internal/job"
)

func TestPathsStartAtTheRepository(t *testing.T) {
	paths := Relative(job.Workspace{Dir: "/srv/my work/repo", Temp: "/tmp/box"})
	for text, want := range map[string]string{
		"at total (/srv/my work/repo/cart.js:1:2)":   "at total (cart.js:1:2)",
		"at file:///srv/my%20work/repo/src/a.js:1:2": "at src/a.js:1:2",
		"rootdir: /srv/my work/repo\n":               "rootdir: .\n",
		"/srv/my work/home/go/pkg/mod/a.go:3":        "../home/go/pkg/mod/a.go:3",
		"open /tmp/box/db: denied":                   "open $TMPDIR/db: denied",
		"/usr/lib/python3/json.py":                   "/usr/lib/python3/json.py",
	} {
		if got := paths.Replace(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
