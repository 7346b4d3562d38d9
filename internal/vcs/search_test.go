package vcs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"autofixd/internal/testenv/expect"
)

func TestARebasedFixIsFoundAndShownWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	commit := func(file, message string, written time.Time) string {
		files{file: file + "\n"}.write(t, p.repo)
		git(t, p.repo, "add", "-A")
		git(t, p.repo, "commit", "-qm", message, "--date", written.Format(time.RFC3339))
		return git(t, p.repo, "rev-parse", "HEAD")
	}
	now := time.Now()
	commit("old.txt", "Fix", now.Add(-48*time.Hour))
	commit("theirs.txt", "Work", now)
	fix, revision := commit("fix.txt", "Fix", now), commit("revision.txt", "Fix", now)
	commit("later.txt", "Work", now)
	p.fetch()

	isFix := func(message string) bool { return message == "Fix\n" }
	found, err := p.mirror.Search(p.base.Commit, now.Add(-24*time.Hour), isFix)
	expect.NoError(t, err)
	expect.Equal(t, "found", fmt.Sprint(found), fmt.Sprint([]string{revision, fix}))
	diff, err := p.mirror.Introduced(p.ctx(), revision, isFix)
	expect.NoError(t, err)
	if strings.Count(diff, "diff --git") != 2 || !strings.Contains(diff, "+fix.txt") || !strings.Contains(diff, "+revision.txt") {
		t.Errorf("the fix is shown as\n%s", diff)
	}
}
