package model_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/testenv"
)

const (
	key       = "test-key"
	user      = `{"role":"user","content":"Fix it."}`
	answer    = `{"role":"assistant","content":[{"type":"output_text","text":"Done."}]}`
	shellCall = `{"type":"shell_call","call_id":"c1","action":{"commands":["ls"]}}`
	exited    = `{"stdout":"a.go","stderr":"","outcome":{"type":"exit","exit_code":0}}`
)

func post(server *model.Server, bearer, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/v1"+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+bearer)
	reply := httptest.NewRecorder()
	server.ServeHTTP(reply, request)
	return reply
}

func input(items ...string) string {
	return `{"model":"grok-4.7","input":[` + strings.Join(items, ",") + `]}`
}

func with(fields string) string { return `{"model":"grok-4.7","input":"Hi",` + fields + `}` }

func shellOutput(entries string) string {
	return `{"type":"shell_call_output","call_id":"c1","output":[` + entries + `]}`
}

func TestRefusals(t *testing.T) {
	schema := func(property string) string {
		return with(`"text":{"format":{"type":"json_schema","schema":{"properties":{"a":` + property + `}}}}`)
	}
	server := model.New(key, model.Sequence(model.Say("Hi.")))
	for _, test := range []struct {
		body   string
		status int
		phrase string
	}{
		{`{"model":"grok-9","input":"Hi"}`, 400, "Model not found: grok-9"},
		{`{"model":"grok-4.7"}`, 422, "required"},
		{with(`"metadata":{}`), 400, "metadata"},
		{with(`"reasoning":{"effort":"none"}`), 400, "effort"},
		{with(`"reasoning":{"effort":""}`), 400, "effort"},
		{with(`"tools":[{"type":"shell"}]`), 422, "environment"},
		{with(`"tools":[{"type":"function","function":{"name":"f","parameters":{}}}]`), 422, "a function needs"},
		{with(`"tools":[{"type":"function","name":"f","parameters":{"enum":[]}}]`), 400, "enum"},
		{with(`"tools":[{"type":"shell","environment":{"type":"local","skills":[{"name":"a","path":"b"}]}}]`), 422, "a skill needs"},
		{with(`"text":{"format":{"type":"json_schema","json_schema":{}}}`), 422, "schema"},
		{schema(`true`), 400, "boolean"},
		{schema(`{"anyOf":[{"items":[{}]}]}`), 400, "items"},
		{schema(`{"items":{"minContains":1}}`), 400, "minContains"},
		{schema(`{"properties":{"minContains":{}},"additionalProperties":false}`), 200, "Hi."},
		{input(user, shellCall), 400, "No output found"},
		{input(user, shellCall, user, shellOutput(exited)), 400, "No output found"},
		{input(user, shellOutput(exited)), 400, "No call found"},
		{input(user, shellCall, `{"type":"function_call_output","call_id":"c1","output":"x"}`), 400, "No call found"},
		{input(user, shellCall, shellOutput(exited+","+exited)), 400, "2 outputs"},
		{input(user, shellCall, shellOutput(`{"stdout":"","stderr":"","outcome":{"type":"exit"}}`)), 422, "exit_code"},
		{input(user, `{"type":"reasoning"}`), 422, "summary"},
		{input(user, `{"type":"reasoning","summary":[],"encrypted_content":"AAAA"}`), 400, "decrypt"},
		{input(`{"role":"tool","content":"x"}`), 422, "role"},
		{input(`{"role":"user","content":"` + strings.Repeat("word", 500_000) + `"}`), 400, "maximum prompt length is"},
	} {
		if reply := post(server, key, "/responses", test.body); reply.Code != test.status || !strings.Contains(reply.Body.String(), test.phrase) {
			t.Errorf("%.200s: got %d %s", test.body, reply.Code, reply.Body)
		}
	}
	if reply := post(server, "wrong", "/responses", input(user)); reply.Code != 400 || !strings.Contains(reply.Body.String(), "Incorrect API key") {
		t.Errorf("a wrong key: got %d %s", reply.Code, reply.Body)
	}
	if reply := post(server, key, "/responses/compact", with(`"store":false`)); reply.Code != 422 {
		t.Errorf("a compaction with another field: got %d", reply.Code)
	}
}

func TestPositionSurvivesCompaction(t *testing.T) {
	server := model.New(key, model.Sequence(model.Say("Hi.")))
	earlier := []string{`{"role":"system","content":"Be good."}`, user, shellCall, shellOutput(exited), answer, `{"role":"user","content":"Repair it."}`}
	var compaction struct{ Output []json.RawMessage }
	if err := json.Unmarshal(post(server, key, "/responses/compact", input(earlier...)).Body.Bytes(), &compaction); err != nil {
		t.Fatal(err)
	}
	blob := string(compaction.Output[0])
	for i, start := range [][]string{earlier, {blob, `{"role":"user","content":"A recap."}`}} {
		post(server, key, "/responses", input(append(start, shellCall, shellOutput(exited))...))
		got := server.Requests()[i+1].Conversation
		if got.Instructions != "Be good." || got.Task != "Fix it." || got.Prompt != "Repair it." || got.Compacted != (i == 1) ||
			got.Turn != 4 || got.Round != 2 || got.Step != 2 || !slices.Equal(got.Outputs, []model.Output{{Stdout: "a.go"}}) {
			t.Errorf("got %+v", got)
		}
	}
	altered := strings.Replace(blob, `"encrypted_content":"`, `"encrypted_content":"AAAA`, 1)
	if reply := post(server, key, "/responses", input(altered)); !strings.Contains(reply.Body.String(), "Could not decode the compaction blob") {
		t.Errorf("an altered blob: got %s", reply.Body)
	}
}

func TestForgetfulServerStillBills(t *testing.T) {
	server := model.New(key, model.Sequence(model.Say("Hi.").Costing(5)))
	server.Forgetful = true
	post(server, key, "/responses", input(user))
	if len(server.Requests()) != 0 || server.Spent() != 5 {
		t.Errorf("kept %d requests and billed %d", len(server.Requests()), server.Spent())
	}
}

func TestTakesRecordedRequestsAndSendsTheRecordedEvents(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(testenv.Payloads(t, "xai"), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	events := func(stream string) []string {
		return slices.Compact(regexp.MustCompile(`(?m)^event: .*`).FindAllString(stream, -1))
	}
	call, say := model.Function("f", "{}").Thinking("Hm."), model.Say("Hi.").Thinking("Hm.")
	for name, reply := range map[string]model.Reply{"keepalive": say, "tool-loop.1": call, "parallel-calls.1": call.And(call), "parallel-calls.2": say} {
		got := post(model.New(key, model.Sequence(reply)), key, "/responses", read(name+".request.json"))
		if want := events(read(name + ".sse")); !slices.Equal(events(got.Body.String()), want) {
			t.Errorf("%s: got %v, want %v", name, events(got.Body.String()), want)
		}
	}
}
