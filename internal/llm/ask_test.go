package llm_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

type choice struct {
	ID      string `json:"id"`
	Note    string `json:"note,omitempty"`
	offered string
}

func (c *choice) Validate() error {
	if c.ID != c.offered {
		return fmt.Errorf("%s was not offered", c.ID)
	}
	return nil
}

func question() llm.Question {
	return llm.Question{Name: "triage", Instructions: "Choose.", Input: "SHOP-1", Schema: json.RawMessage(
		`{"type":"object","properties":{"id":{"type":"string"},"note":{"type":"string"}},"required":["id"],"additionalProperties":false}`)}
}

func TestAskRecordsPromptUsageAndAnswer(t *testing.T) {
	var kinds []progress.Kind
	var texts string
	ctx := progress.WithRecorder(t.Context(), func(event progress.Event) { kinds, texts = append(kinds, event.Kind), texts+event.Text })
	server := inOrder(model.Answer(choice{ID: "SHOP-1"}))
	answer := choice{offered: "SHOP-1"}
	if err := llm.New(serve(t, server), threeTries()).Ask(ctx, question(), &answer); err != nil || answer.ID != "SHOP-1" {
		t.Fatalf("got %+v, %v", answer, err)
	}
	if sent := server.Requests()[0]; sent.SchemaName != "triage" || sent.Instructions != "Choose." || sent.Task != "SHOP-1" || sent.Tools != nil {
		t.Errorf("sent %s", sent.Body)
	}
	if !slices.Equal(kinds, []progress.Kind{progress.Prompt, progress.Usage, progress.Message}) || !strings.Contains(texts, `{"id":"SHOP-1"}`) {
		t.Errorf("recorded %v: %s", kinds, texts)
	}
}

func TestAskSaysWhatWasWrongAndAsksOnceMore(t *testing.T) {
	good := model.Answer(choice{ID: "SHOP-1"})
	for complaint, bad := range map[string]model.Reply{
		"not JSON":                model.Say("Sure! SHOP-1"),
		"missing property 'id'":   model.Say(`{}`),
		"SHOP-9 was not offered":  model.Answer(choice{ID: "SHOP-9", Note: "stale"}),
		"cut short":               good.Incomplete("max_output_tokens"),
		"it is not JSON (EOF)":    model.Shell("ls"),
		"after top-level value":   model.Say(`{"id":"SHOP-1"} or not`),
		"got number, want string": model.Say(`{"id":1}`),
	} {
		t.Run(complaint, func(t *testing.T) {
			server := inOrder(bad, good, bad)
			client := llm.New(serve(t, server), threeTries())
			answer := choice{offered: "SHOP-1"}
			if err := client.Ask(t.Context(), question(), &answer); err != nil || answer.ID != "SHOP-1" || answer.Note != "" {
				t.Fatalf("got %+v, %v", answer, err)
			}
			if told := server.Requests()[1].Users[1]; !strings.Contains(told, complaint) {
				t.Errorf("the model was told %q", told)
			}

			wantProblem(t, client.Ask(t.Context(), question(), &answer), job.Transient, complaint)
			if asked := len(server.Requests()); asked != 4 {
				t.Errorf("asked %d times in all", asked)
			}
		})
	}
}

func TestAskTriesACutReplyAgain(t *testing.T) {
	good := model.Answer(choice{ID: "SHOP-1"})
	client := llm.New(serve(t, inOrder(good.Cut(), good.Failed("oops"), good)), threeTries())
	if err := client.Ask(t.Context(), question(), &choice{offered: "SHOP-1"}); err != nil {
		t.Fatal(err)
	}
}

func TestAskRefusesABadSchemaBeforePaying(t *testing.T) {
	server := inOrder(model.Say("{}"))
	for _, schema := range []string{"", `{"type":7}`} {
		bad := question()
		bad.Schema = json.RawMessage(schema)
		wantProblem(t, llm.New(serve(t, server), threeTries()).Ask(t.Context(), bad, new(choice)), job.Misconfigured, "triage.schema.json")
	}
	if server.Spent() != 0 {
		t.Error("the model was called")
	}
}
