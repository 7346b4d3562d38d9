package acp

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
)

func TestGrokIsLookedForInOrder(t *testing.T) {
	b := newBench(t, finishes)
	b.env["PATH"] = ".:" + b.env["HOME"] + "/path"
	t.Chdir(filepath.Dir(b.install(b.env["HOME"] + "/repository/grok")))
	_, err := New(b.settings).Program()
	expect.Text(t, fmt.Sprint(err), "Grok Build is not installed", "npm install -g @xai-official/grok", "GROK_BIN")
	for _, folder := range []string{".grok/bin", ".local/bin", "path", "named"} {
		want := b.install(filepath.Join(b.env["HOME"], folder, "grok"))
		if folder == "named" {
			b.env["GROK_BIN"] = want
		}
		if got, err := New(b.settings).Program(); got != want {
			t.Errorf("found %q (%v), want %q", got, err, want)
		}
	}
}

func TestModelIDs(t *testing.T) {
	for _, c := range []struct {
		agent, id string
		good      bool
	}{
		{"grok", "Grok_4.7-x", true}, {"grok", "default", true}, {"grok", strings.Repeat("9", 128), true},
		{"grok", strings.Repeat("9", 129), false}, {"grok", "", false}, {"grok", "-m", false}, {"grok", "a\n", false},
		{"grok", `a"b`, false}, {"grok", "x-ai/grok", false}, {"opencode", "x-ai/grok:free", true}, {"opencode", "default", false},
	} {
		settings := Settings{Agent: c.agent}
		settings.Model.Name = c.id
		if err := New(settings).CheckSettings(); (err == nil) != c.good {
			t.Errorf("%s with %q: %v", c.agent, c.id, err)
		}
	}
}

func TestEveryAgentGetsTheRelayAndNotTheKey(t *testing.T) {
	for agent, program := range map[string]string{
		"grok": "grok", "opencode": "opencode", "claude": "claude-agent-acp", "codex": "codex-acp", "A=1 'mine' --acp": "mine",
	} {
		b := newBench(t, finishes)
		b.settings.Agent, b.settings.Model.Key = agent, redact.NewSecret("KEY", "the-real-test-key")
		b.install(filepath.Join(b.env["PATH"], program))
		must.Get(b.open(t.Context())("task"))
		config, _ := os.ReadFile(filepath.Join(b.place.Temp, homeFolder, "config.toml"))
		given := fmt.Sprint(b.commands[0], string(config))
		if expect.Text(t, given, program, "http://127.0.0.1:", "dummy-", "grok-4.7"); strings.Contains(given, "the-real-test-key") {
			t.Errorf("%s was given %s", agent, given)
		}
	}
}

func TestTheLoginsCopyLastsOneTurn(t *testing.T) {
	b := newBench(t, func(agent *fake, _ int) string {
		agent.say(string(must.Get(os.ReadFile(filepath.Join(agent.variable("GROK_HOME"), "auth.json")))))
		return "end_turn"
	})
	b.settings.NoKey, b.env["GROK_HOME"] = errors.New("KEY is not set"), t.TempDir()
	write := func(text string) { must.Do(os.WriteFile(b.env["GROK_HOME"]+"/auth.json", []byte(text), 0o600)) }
	for text, want := range map[string]string{
		`{"a": {"key": the-token`: "auth.json is damaged", `{"a": null}`: "holds no login",
		`{"a": {"key": "k", "auth_mode": "oidc", "create_time": "2020-01-01T00:00:00Z"}}`: "lasts until 31 Jan 2020",
	} {
		write(text)
		_, err := New(b.settings).SignIn()
		expect.Text(t, fmt.Sprint(err), want, "grok login")
	}

	write(`{"api": {"key": "a-stored-key", "auth_mode": "api_key"},
		"new": {"key": "the-token-of-the-login", "auth_mode": "oidc", "expires_at": "2099-01-01T00:00:00Z", "refresh_token": "r"}}`)
	want := `{"new":{"auth_mode":"oidc","expires_at":"2099-01-01T00:00:00Z","key":"[secret]"}}`
	if account := must.Get(b.open(t.Context())("task")).Account; account != want {
		t.Errorf("the agent read %s", account)
	}
	if _, err := os.Stat(filepath.Join(b.variable("GROK_HOME"), "auth.json")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the copy is still there (%v)", err)
	}
}
