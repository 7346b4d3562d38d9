package review

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"autofixd/internal/job"
)

// store holds files by path and blobs by hash.
type store map[string]string

func (s store) ReadBlob(hash string) ([]byte, error) { return s.ReadFile(hash) }

func (s store) ReadFile(path string) ([]byte, error) {
	if content, found := s[path]; found {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

func numbered(lines int) (text string) {
	for line := 1; line <= lines; line++ {
		text += fmt.Sprintf("step(%d)\n", line)
	}
	return text
}

func edit(path, before, after string) job.FileChange {
	return job.FileChange{Path: path, Before: job.FileVersion{Blob: before, Mode: 0o100644}, After: job.FileVersion{Blob: after, Mode: 0o100644}}
}

func TestTheReviewerSeesTheCodeAroundTheChangeAndTheFailingFrame(t *testing.T) {
	files := store{"caller.js": numbered(300), "old": numbered(300), "new": strings.Replace(numbered(300), "step(200)", "mended()", 1)}
	task := job.Task{Sites: []job.Site{{Path: "caller.js", Line: 100}}}
	change := job.Change{Files: []job.FileChange{edit("cart.js", "old", "new"), edit("unreadable.js", "old", "lost")}}

	excerpts := Reviewer{Blobs: files, Source: files}.excerpts(task, change)
	if len(excerpts) != 2 || excerpts[0].Path != "caller.js" || excerpts[1].Path != "cart.js" {
		t.Fatalf("got %+v", excerpts)
	}
	for i, middle := range []int{100, 200} {
		for offset, want := range map[int]bool{-41: false, -40: true, 40: true, 41: false} {
			if line := fmt.Sprintf("step(%d)", middle+offset); strings.Contains(excerpts[i].Code, line) != want {
				t.Errorf("%s shows %s: %t", excerpts[i].Path, line, !want)
			}
		}
	}
	if !strings.Contains(excerpts[1].Code, "mended()") {
		t.Error("the changed file is shown as it was before")
	}
}

func TestTheCodeOfALargeChangeIsBounded(t *testing.T) {
	files := store{"old": "\n", "new": numbered(2000)}
	var change job.Change
	for i := range 30 {
		change.Files = append(change.Files, edit(fmt.Sprintf("%d.js", i), "old", "new"))
	}
	size := 0
	for _, shown := range (Reviewer{Blobs: files}).excerpts(job.Task{}, change) {
		size += len(shown.Code)
	}
	if size < fileLimit || size > codeLimit {
		t.Errorf("%d bytes of code", size)
	}
}
