package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/local"
	"autofixd/internal/job"
)

const written = `---
title: 'Draft: Mend the cart'
state: opened
branch: autofix/A
base: main
labels: [autofix]
created: 2026-03-01T12:00:00Z
---

Mended.

<!-- autofixd:k -->
`

func newForge(dir string) *local.Forge {
	return local.New(dir, func() time.Time { return time.Date(2026, 3, 1, 13, 0, 0, 5, time.FixedZone("", 3600)) })
}

func open(t *testing.T, dir, branch string) (forge.MergeRequest, error) {
	return newForge(dir).OpenMergeRequest(t.Context(), forge.NewMergeRequest{
		Title: "Mend the cart", Body: "Mended.\n\n<!-- autofixd:k -->", Branch: branch, Base: "main", Draft: true,
	})
}

// folderWith returns a forge's folder whose merge-requests holds files.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "merge-requests"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, "merge-requests", name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAFileIsReadableAndItsURLIsAbsolute(t *testing.T) {
	t.Chdir(t.TempDir())
	request, err := open(t, "forge", "autofix/A")
	if err != nil || !filepath.IsAbs(request.URL) || !strings.HasSuffix(request.URL, "/forge/merge-requests/1.md") {
		t.Fatalf("%+v, %v", request, err)
	}
	if text, err := os.ReadFile(request.URL); string(text) != written {
		t.Errorf("%v:\n%s", err, text)
	}
}

func TestAFileAsAnEditorSavesIt(t *testing.T) {
	state := func(line string) string { return strings.Replace(written, "state: opened", line, 1) }
	for text, want := range map[string]forge.State{
		"\ufeff" + strings.ReplaceAll(state("state: merged"), "\n", "\r\n"): forge.Merged,
		state(`state:   "Closed"  # not wanted`):                            forge.Closed,
		state("state: closed\nnote: ours"):                                  forge.Closed,
		"\n" + strings.TrimSpace(state("state: open")):                      forge.Opened,
	} {
		record, err := newForge(folderWith(t, map[string]string{"1.md": text})).ListOwn(t.Context(), nil)
		if err != nil || len(record.MergeRequests) != 1 || record.MergeRequests[0].State != want {
			t.Errorf("%q: %+v, %v", text, record, err)
		}
	}
}

func TestABrokenFileIsNamedAndNotWrittenAgain(t *testing.T) {
	for cause, text := range map[string]string{
		`its state is "done"`: strings.Replace(written, "opened", "done", 1),
		"yaml: line 3":        strings.Replace(written, "state: opened", "state: a: b", 1),
		"no front matter":     "",
		"over the limit":      written + strings.Repeat("x", 8<<20),
	} {
		dir := folderWith(t, map[string]string{"1.md": text})
		_, surveyErr := newForge(dir).ListOwn(t.Context(), nil)
		_, openErr := open(t, dir, "autofix/A")
		for _, err := range []error{surveyErr, openErr} {
			if job.KindOf(err) != job.Refused || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "1.md") {
				t.Errorf("want %q, got %v", cause, err)
			}
		}
	}
}

func TestNumbersGoOnPastGapsAndStrayFiles(t *testing.T) {
	dir := folderWith(t, map[string]string{"9.md": written, "10.md": written, "10.md~": "", "notes.md": "", ".unfinished": "---\ntit"})
	if request, err := open(t, dir, "autofix/B"); err != nil || request.Number != 11 {
		t.Errorf("%+v, %v", request, err)
	}
	if _, err := os.Stat(filepath.Join(dir, "merge-requests", ".unfinished")); err == nil {
		t.Error("what a kill left behind is still there")
	}
}

func TestAFailedWriteLeavesNoFile(t *testing.T) {
	dir := folderWith(t, nil)
	if err := os.Mkdir(filepath.Join(dir, "merge-requests", ".unfinished"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := open(t, dir, "autofix/A"); job.KindOf(err) != job.Transient {
		t.Errorf("got %v", err)
	}
	if record, err := newForge(dir).ListOwn(t.Context(), nil); err != nil || len(record.MergeRequests) > 0 {
		t.Errorf("%+v, %v", record, err)
	}
}

func TestALabelLeavesAPersonsEditsAlone(t *testing.T) {
	edited := strings.Replace(written, "state: opened", "state: closed # not wanted\nnote: ours", 1)
	labelled := strings.Replace(edited, "[autofix]", "[autofix, works]", 1)
	unlabelled := strings.Replace(edited, "labels: [autofix]\n", "", 1)
	for before, want := range map[string]string{
		edited:     labelled,
		unlabelled: strings.Replace(unlabelled, "Z\n", "Z\nlabels: [works]\n", 1),
	} {
		dir := folderWith(t, map[string]string{"1.md": before})
		err := newForge(dir).CommentWithLabel(t.Context(), forge.LabelledComment{MergeRequest: 1, Token: "a", Label: "works"})
		if text, _ := os.ReadFile(filepath.Join(dir, "merge-requests", "1.md")); err != nil || string(text) != want {
			t.Errorf("%v:\n%s", err, text)
		}
	}
}
