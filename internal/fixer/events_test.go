package fixer_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

func wantTexts(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestAnEditIsALineAndItsDiff(t *testing.T) {
	b := scripted(t, model.EditFile("./f", "b", "c").And(model.WriteFile("d/new", "x"), model.WriteFile("f", "a\nc\n"),
		model.WriteFile("binary", "\x00"), model.WriteFile("two\nlines", "")))
	b.write("f", "a\nb\n")
	b.fix()
	wantTexts(t, b.texts(progress.Edit),
		"Edited ./f.\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n",
		"Wrote d/new.\n--- /dev/null\n+++ b/d/new\n@@ -0,0 +1,1 @@\n+x\n\\ No newline at end of file\n",
		"No change: f already has that text.", "Wrote binary.", `Wrote two\nlines.`)
	if told := b.lastRequest().Outputs[0].Stdout; told != "Edited ./f." {
		t.Errorf("the model pays for %q", told)
	}
}

func TestThePatchIsRecordedAfterEachTurnThatChangedIt(t *testing.T) {
	b := scripted(t, model.Shell("ls"), model.WriteFile("f", "1").And(model.WriteFile("f", "2")), model.Shell("cat f", "git commit"),
		model.Shell("true"), model.Shell("printf 3 >f"), model.Shell("rm f"))
	b.fix()
	wantTexts(t, b.texts(progress.Diff), "2", "3", "")
	wantTexts(t, b.texts(progress.Info))
	if b.stagings != 4 {
		t.Errorf("staged %d times for four turns that could write", b.stagings)
	}
}

func TestAFailureToStageDoesNotEndTheFix(t *testing.T) {
	b := scripted(t, model.WriteFile("f", "1"), model.WriteFile("f", "2"), model.WriteFile("f", "3"))
	b.beforeStaging = func() error {
		if b.stagings == 2 {
			return errors.New("too large")
		}
		return nil
	}
	b.fix()
	wantTexts(t, b.texts(progress.Diff), "1", "3")
}

func TestSlowStagingSkipsTurnsButNotTheLast(t *testing.T) {
	t.Parallel()
	b := scripted(t, model.WriteFile("f", "1"), model.WriteFile("f", "2"), model.WriteFile("f", "3"))
	b.beforeStaging = func() error { time.Sleep(1100 * time.Millisecond); return nil }
	b.fix()
	wantTexts(t, b.texts(progress.Diff), "1", "3")
}

func TestFilesReadAreRecordedOnce(t *testing.T) {
	var b *bench
	b = newBench(t, func(request model.Request) model.Reply {
		return model.Sequence(model.Shell(
			"cat a ./a missing lib .git/config out ../outside", "sed -n 1,5p "+b.dir+"/b | head -n 3", "cd lib && grep -n c 'my file'",
			"tail lib/*.go", "wc -l <d", "git show HEAD:e", "ls c; echo c; cat >c </dev/null", "cat c && git push",
		), model.Say("Done."))(request)
	})
	for _, name := range []string{"AGENTS.md", "a", "b", "c", "d", "e", "lib/c", "lib/my file", "lib/x.go", ".git/config"} {
		b.write(name, "text")
	}
	b.link("out", t.TempDir())
	b.fix()
	wantTexts(t, b.texts(progress.Read), "AGENTS.md", "a", "b", "lib/my file", "lib/x.go", "d", "e")
}
