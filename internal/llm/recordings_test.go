package llm_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv"
)

func TestEveryRecording(t *testing.T) {
	dir := testenv.Payloads(t, "xai")
	streams, _ := filepath.Glob(filepath.Join(dir, "*.sse"))
	bodies, _ := filepath.Glob(filepath.Join(dir, "*.response.json"))
	if len(streams) == 0 || len(bodies) == 0 {
		t.Fatalf("%s lacks recordings", dir)
	}
	for _, file := range append(streams, bodies...) {
		name := filepath.Base(file)
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			server := &canned{status: 200, body: string(data)}
			client := llm.New(serve(t, server), threeTries())
			var usage job.Usage
			ctx := progress.WithRecorder(t.Context(), func(event progress.Event) {
				if event.Usage != nil {
					usage = *event.Usage
				}
			})
			switch {
			case strings.HasPrefix(name, "error-400-"):
				server.status = 400
				_, err := client.Respond(ctx, hello())
				wantProblem(t, err, job.Refused, map[bool]string{true: "XAI_API_KEY", false: "has no model"}[strings.Contains(name, "key")])
				return
			case strings.HasSuffix(name, ".sse"):
				reply, err := client.Respond(ctx, hello())
				calls := strings.Count(server.body, "event: response.function_call_arguments.done")
				if err != nil || reply.Reasoning == "" || len(reply.Calls) != calls || (reply.Text == "") != (calls > 0) {
					t.Errorf("got %+v, %v; want %d calls", reply, err, calls)
				}
			default:
				var answer map[string]json.RawMessage
				err := client.Ask(ctx, llm.Question{Schema: json.RawMessage(`{"type":"object"}`)}, &answer)
				if err != nil || len(answer) == 0 {
					t.Errorf("got %s, %v", answer, err)
				}
			}
			listed := (usage.InputTokens-usage.CachedTokens)*12500 + usage.CachedTokens*2000 + usage.OutputTokens*25000
			if usage.Model != "grok-4.3" || usage.Cost == 0 || usage.Cost != job.Money(listed) {
				t.Errorf("usage %+v does not fit the listed price of %d", usage, listed)
			}
		})
	}
}
