package triage_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/redact"
	"autofixd/internal/triage"
)

func read(ctx context.Context, dir string, timeout time.Duration, command string) string {
	return triage.Signals{
		Commands: []triage.Signal{{Name: "logs", Command: command}}, Dir: dir, Timeout: timeout,
		Scrubber: redact.NewScrubber(redact.NewSecret("TOKEN", "hunter2hunter2")),
	}.Read(ctx)[0].Output
}

func TestAFailedSignalIsARedactedReading(t *testing.T) {
	t.Setenv("DAEMONS_OWN", "leaked")
	var warning string
	ctx := progress.WithRecorder(t.Context(), func(event progress.Event) { warning = event.Text })
	got := read(ctx, t.TempDir(), time.Minute, `echo "hunter2hunter2 [$DAEMONS_OWN]"; echo customer@mail.de >&2; exit 3`)
	if !strings.HasPrefix(got, "[secret] []\nxxxxxxxx@") || !strings.HasSuffix(got, "(the command failed: exit status 3)") ||
		!strings.HasPrefix(warning, `the signal "logs" failed (exit status 3): [secret] [] xxx`) {
		t.Errorf("read %q, warned %q", got, warning)
	}
	if got := read(ctx, filepath.Join(t.TempDir(), "absent"), time.Minute, "true"); !strings.Contains(got, "the command failed") {
		t.Errorf("read %q", got)
	}
}

func TestALongSignalKeepsItsEnds(t *testing.T) {
	got := read(t.Context(), t.TempDir(), time.Minute, `echo first; yes customer@mail.de | head -n 50000; echo last`)
	if len(got) > 9<<10 || !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || strings.Contains(got, "mail") {
		t.Errorf("read %d bytes: %.200q", len(got), got)
	}
}

func TestNoChildOutlivesItsSignal(t *testing.T) {
	for _, c := range []struct {
		name, rest string
		timeout    time.Duration
		want       string
	}{
		{"timeout", "wait", 2 * time.Second, "(the command failed: it did not end within 2s)"},
		{"left behind", "echo done", time.Minute, "done"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			// The pipe ends only once every process that holds it has gone.
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "held"), 0o600); err != nil {
				t.Fatal(err)
			}
			held, err := os.OpenFile(filepath.Join(dir, "held"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer held.Close()
			got := read(t.Context(), dir, c.timeout, `exec 3>held; (sleep 20; echo outlived >&3) & `+c.rest)
			if left, _ := io.ReadAll(held); got != c.want || len(left) > 0 {
				t.Errorf("read %q; the child said %q", got, left)
			}
		})
	}
}
