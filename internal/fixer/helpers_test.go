package fixer_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/fixer"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
	"autofixd/prompts"
)

const task = "Fix the total of an empty cart."

// bench is a workspace and a scripted model. It is its own, unconfined, shell.
type bench struct {
	t             *testing.T
	ctx           context.Context
	dir           string
	server        *model.Server
	settings      fixer.Settings
	events        []progress.Event
	ran           []job.Command
	stagings      int
	beforeStaging func() error
	// fakeRun takes the place of the shell when it is set.
	fakeRun func(context.Context) (job.Output, error)
}

func newBench(t *testing.T, script model.Script) *bench {
	b := &bench{t: t, dir: t.TempDir(), server: model.New("test-key", script), settings: fixer.Settings{Turns: 40}}
	b.ctx = progress.WithRecorder(t.Context(), func(event progress.Event) { b.events = append(b.events, event) })
	return b
}

// scripted plays turns and then says "Done.".
func scripted(t *testing.T, turns ...model.Reply) *bench {
	return newBench(t, model.Sequence(append(turns, model.Say("Done."))...))
}

func (b *bench) Run(ctx context.Context, command job.Command) (job.Output, error) {
	b.ran = append(b.ran, command)
	if b.fakeRun != nil {
		return b.fakeRun(ctx)
	}
	var stdout, stderr strings.Builder
	process := exec.CommandContext(ctx, "sh", "-c", command.Line)
	if len(command.Args) > 0 {
		process = exec.CommandContext(ctx, command.Args[0], command.Args[1:]...)
	}
	process.Dir, process.Stdout, process.Stderr = b.dir, &stdout, &stderr
	err := process.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = ctx.Err()
	}
	return job.Output{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: process.ProcessState.ExitCode()}, err
}

// stage takes each file in the root for changed, and their contents for the patch.
func (b *bench) stage(ctx context.Context) (change job.Change, err error) {
	b.stagings++
	progress.Recordf(ctx, progress.Info, "staged")
	if b.beforeStaging != nil {
		err = b.beforeStaging()
	}
	names, _ := filepath.Glob(filepath.Join(b.dir, "*"))
	for _, name := range names {
		content, _ := os.ReadFile(name)
		change.Files, change.Patch = append(change.Files, job.FileChange{Path: name}), append(change.Patch, content...)
	}
	if err != nil {
		return job.Change{}, err
	}
	return change, nil
}

func (b *bench) texts(kind progress.Kind) (texts []string) {
	for _, event := range b.events {
		if event.Kind == kind {
			texts = append(texts, event.Text)
		}
	}
	return texts
}

func (b *bench) open() *fixer.Conversation {
	b.t.Helper()
	server := httptest.NewServer(b.server)
	b.t.Cleanup(server.Close)
	client := llm.New(llm.Model{Name: "grok-4.7", URL: server.URL + "/v1", Key: redact.NewSecret("XAI_API_KEY", "test-key")},
		llm.Options{Retry: remote.Policy{Tries: 2, FirstPause: time.Millisecond, LongestPause: time.Millisecond}})
	set, err := prompts.Load("")
	b.must(err)
	conversation, err := fixer.New(client, set, b.settings).Open(b.ctx, job.Task{Name: "SHOP-1"}, job.Workspace{Dir: b.dir, Shell: b}, b.stage)
	b.must(err)
	return conversation
}

func (b *bench) prompt(conversation *fixer.Conversation, text string) job.Ending {
	b.t.Helper()
	ending, err := conversation.Prompt(b.ctx, text)
	b.must(err)
	return ending
}

func (b *bench) fix() job.Ending {
	b.t.Helper()
	return b.prompt(b.open(), task)
}

func (b *bench) lastRequest() model.Request {
	requests := b.server.Requests()
	return requests[len(requests)-1]
}

func (b *bench) write(name, content string) {
	b.t.Helper()
	name = filepath.Join(b.dir, name)
	b.must(os.MkdirAll(filepath.Dir(name), 0o755))
	b.must(os.WriteFile(name, []byte(content), 0o644))
}

func (b *bench) link(name, target string) {
	b.t.Helper()
	b.must(os.Symlink(target, filepath.Join(b.dir, name)))
}

func (b *bench) wantFile(name, want string) {
	b.t.Helper()
	if got, err := os.ReadFile(filepath.Join(b.dir, name)); err != nil || string(got) != want {
		b.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func wantLimit(t *testing.T, ending job.Ending, code job.ReasonCode, turns int) {
	t.Helper()
	if ending.Limit == nil || ending.Limit.Code != code || ending.Turns != turns {
		t.Errorf("got %+v after %d turns, want %s after %d", ending.Limit, ending.Turns, code, turns)
	}
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in %.3000q", phrase, text)
		}
	}
}
