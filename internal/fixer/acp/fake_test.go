package acp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/must"
	"autofixd/prompts"
)

// bench runs conversations with a scripted agent, which speaks over pipes.
type bench struct {
	t        *testing.T
	settings Settings
	env      map[string]string
	place    Place
	// turn plays the agent's part in the nth prompt, and returns the stop reason.
	turn func(agent *fake, n int) string
	// results holds the answers to other methods; one that is missing fails.
	results map[string]string

	mu       sync.Mutex
	heard    []string
	events   []string
	prompts  int
	commands []job.Command
}

func newBench(t *testing.T, turn func(*fake, int) string) *bench {
	b := &bench{t: t, turn: turn, env: map[string]string{"HOME": t.TempDir(), "PATH": t.TempDir()}, results: map[string]string{
		"initialize":   `{"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}`,
		"session/new":  `{"sessionId": "s"}`,
		"session/load": `{}`, "authenticate": `{}`,
	}}
	b.settings = Settings{Agent: "grok", Model: llm.Model{Name: "grok-4.7"}, Getenv: func(name string) string { return b.env[name] }, Now: time.Now}
	b.install(filepath.Join(b.env["PATH"], "grok"))
	b.place = Place{
		Workspace: job.Workspace{Dir: t.TempDir(), Temp: t.TempDir(), Shell: b},
		Listen:    func() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") },
		Stage:     func(context.Context) (job.Change, error) { return job.Change{}, nil },
		Start:     b.start,
	}
	return b
}

func (b *bench) install(path string) string {
	must.Do(os.MkdirAll(filepath.Dir(path), 0o755))
	must.Do(os.WriteFile(path, nil, 0o755))
	return must.Get(filepath.EvalSymlinks(path))
}

func (*bench) Run(context.Context, job.Command) (job.Output, error) {
	return job.Output{ExitCode: 1}, nil
}

func (b *bench) note(list *[]string, line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	*list = append(*list, line)
}

func (b *bench) joined(list *[]string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(*list, "\n")
}

func (b *bench) open(ctx context.Context) func(text string) (job.Ending, error) {
	ctx = progress.WithRecorder(ctx, func(event progress.Event) {
		if event.Kind != progress.Prompt {
			b.note(&b.events, fmt.Sprintf("%s: %s", event.Kind, event.Text))
		}
	})
	conversation := must.Get(New(b.settings).Open(ctx, must.Get(prompts.Load("")), b.place))
	b.t.Cleanup(func() { must.Do(conversation.Close()) })
	return func(text string) (job.Ending, error) { return conversation.Prompt(ctx, text) }
}

// fake is one process of the scripted agent.
type fake struct {
	*bench
	out       io.WriteCloser
	answers   chan string
	cancelled chan struct{}
}

func (b *bench) start(_ context.Context, command job.Command) (Process, error) {
	b.commands = append(b.commands, command)
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	agent, done := &fake{b, out, make(chan string, 1), make(chan struct{})}, make(chan struct{})
	go func() {
		defer close(done)
		defer out.Close()
		lines := bufio.NewScanner(in)
		for lines.Scan() {
			agent.hear(lines.Bytes())
		}
	}()
	return Process{
		Stdin: stdin, Stdout: stdout, Stderr: strings.NewReader(""),
		Wait: func() (job.Output, error) { <-done; return job.Output{}, nil },
		Stop: func() { b.note(&b.heard, "stop") },
	}, nil
}

func (f *fake) hear(line []byte) {
	var message struct {
		ID, Params, Result json.RawMessage
		Method             string
	}
	must.Do(json.Unmarshal(line, &message))
	f.note(&f.heard, message.Method+" "+string(message.Params))
	switch result, known := f.results[message.Method]; {
	case message.Method == "":
		f.answers <- string(message.Result)
	case message.Method == "session/cancel":
		close(f.cancelled)
	case message.Method == "session/prompt":
		f.prompts++
		go func(n int) { f.send(`"id": %s, "result": {"stopReason": %q}`, message.ID, f.turn(f, n)) }(f.prompts)
	case known:
		if message.Method == "session/load" {
			f.say("replayed")
		}
		f.send(`"id": %s, "result": %s`, message.ID, result)
	default:
		f.send(`"id": %s, "error": {"code": -32603, "message": "no"}`, message.ID)
	}
}

func (f *fake) send(format string, args ...any) {
	_, _ = fmt.Fprintf(f.out, `{"jsonrpc": "2.0", `+format+"}\n", args...)
}

func (f *fake) update(kind, fields string) {
	f.send(`"method": "session/update", "params": {"sessionId": "s", "update": {"sessionUpdate": %q, %s}}`, kind, fields)
}

func (f *fake) say(text string) {
	f.update("agent_message_chunk", fmt.Sprintf(`"content": {"type": "text", "text": %q}`, text))
}

// ask returns the id of the option that was chosen, or "cancelled".
func (f *fake) ask(call string) string {
	f.send(`"id": 0, "method": "session/request_permission", "params": {"sessionId": "s", "toolCall": {"toolCallId": %q, %s}, "options": [%s]}`,
		call, call, `{"optionId": "always", "name": "", "kind": "allow_always"}, {"optionId": "no", "name": "", "kind": "reject_once"}, `+
			`{"optionId": "once", "name": "", "kind": "allow_once"}`)
	var answer struct {
		Outcome struct{ Outcome, OptionID string }
	}
	must.Do(json.Unmarshal([]byte(<-f.answers), &answer))
	return cmp.Or(answer.Outcome.OptionID, answer.Outcome.Outcome)
}
