package acp

import "encoding/json"

// row is all that sets one agent apart from another. line, env and files are
// templates over a launch; an entry of env that comes out empty is left out.
type row struct {
	title, program, install string
	// variable may hold the program's path, and folders are searched after PATH.
	variable string
	folders  []string

	line  string
	env   []string
	files map[string]string
	// hidden are the entries at a repository's root from which the agent would run code.
	hidden []string

	// modelSigns are what a model's id may hold besides letters and digits.
	modelSigns string
	// modelPrefix is what the agent puts before a model's id.
	modelPrefix string
	// needsModel is set for an agent that has no choice of its own behind a relay.
	needsModel bool

	// neverAsks is set for an agent that runs every command without asking for permission.
	neverAsks bool

	// authMethod is set for an agent that uses its key only after `authenticate`.
	authMethod  string
	sessionMeta map[string]json.RawMessage
	login       *loginRow
}

const (
	plainSigns = "._-"
	// anySigns allows for ids such as x-ai/grok-4.7 and qwen3:32b.
	anySigns = "._-/:@"
)

func findRow(agent string) (row, bool) {
	found, ok := map[string]row{"grok": grok(), "opencode": openCode(), "claude": claude(), "codex": codex()}[agent]
	return found, ok
}

// grok hides nothing: with a home of its own it trusts no folder, and so loads
// none of a repository's hooks, servers or rules.
func grok() row {
	return row{
		title: "Grok Build", program: "grok", install: "npm install -g @xai-official/grok",
		variable: "GROK_BIN", folders: []string{".local/bin", ".grok/bin"},
		line: "{{word .Program}} agent --no-leader stdio",
		env: []string{
			"GROK_HOME={{.Home}}", "{{if not .Login}}XAI_API_KEY={{.Key}}{{end}}",
			"GROK_XAI_API_BASE_URL={{.URL}}", "GROK_CLI_CHAT_PROXY_BASE_URL={{.URL}}",
			"GROK_DISABLE_AUTOUPDATER=1", "GROK_TELEMETRY_ENABLED=0", "GROK_TELEMETRY_TRACE_UPLOAD=0",
			"GROK_ERROR_REPORTING=0",
			"GROK_FEEDBACK_ENABLED=0", "GROK_TURN_SUMMARY=0", "GROK_BACKEND_SEARCH=0", "GROK_SUBAGENTS=0",
			"GROK_WORKFLOWS=0",
			"GROK_ASK_USER_QUESTION=0", "GROK_IMAGE_GEN=0", "GROK_IMAGE_EDIT=0", "GROK_VIDEO_GEN=0",
		},
		// Offline, Grok knows only the models of its release day, so the one asked for gets a table.
		files: map[string]string{"config.toml": `disable_web_search = true
[features]
remote_fetch = false
managed_config = false
[shell_environment_policy]
exclude = ["XAI_API_KEY"]
[permission]
rules = [{action = "ask", tool = "bash"}]
{{- if .Model}}
[models]
default = {{quote .Model}}
session_summary = {{quote .Model}}
[model.{{quote .Model}}]
model = {{quote .Model}}
base_url = {{quote .URL}}
api_backend = "responses"
{{- if .Effort}}
supports_reasoning_effort = true
reasoning_effort = {{quote .Effort}}
{{- end}}
{{- end}}
`},
		modelSigns: plainSigns,
		login: &loginRow{
			homeVariable: "GROK_HOME", home: ".grok", file: "auth.json", command: "grok login",
			urlVariable: "GROK_CLI_CHAT_PROXY_BASE_URL", url: "https://cli-chat-proxy.grok.com/v1",
		},
	}
}

func openCode() row {
	return row{
		title: "OpenCode", program: "opencode", install: "npm install -g opencode-ai",
		folders: []string{".local/bin", ".opencode/bin"},
		line:    "{{word .Program}} acp",
		env: []string{
			"OPENCODE_PURE=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "AWS_EC2_METADATA_DISABLED=true",
			// It installs a package as it starts. The relay's refusal is final, where no network is tried again.
			"npm_config_registry={{.Origin}}/npm/",
			`OPENCODE_CONFIG_CONTENT={"autoupdate": false, "share": "disabled", "lsp": false, "formatter": false, "snapshot": false,
				"enabled_providers": ["relay"], "model": {{quote (print "relay/" .Model)}}, "small_model": {{quote (print "relay/" .Model)}},
				"agent": {"title": {"disable": true}},
				"permission": {"edit": "ask", "bash": "ask", "external_directory": "allow", "webfetch": "deny", "websearch": "deny"},
				"provider": {"relay": {"npm": "@ai-sdk/openai", "options": {"baseURL": {{quote .URL}}, "apiKey": {{quote .Key}}},
					"models": { {{- quote .Model}}: {"limit": {"context": 200000, "output": 32000}} }}}}`,
		},
		// No switch stops it from running the plugins in .opencode.
		hidden:     []string{".opencode", "opencode.json", "opencode.jsonc"},
		modelSigns: anySigns, modelPrefix: "relay/", needsModel: true,
	}
}

func claude() row {
	return row{
		title: "Claude Code", program: "claude-agent-acp",
		install: "npm install -g @agentclientprotocol/claude-agent-acp",
		folders: []string{".local/bin"},
		line:    "{{word .Program}}",
		env: []string{
			"CLAUDE_CONFIG_DIR={{.Home}}", "ANTHROPIC_BASE_URL={{.Origin}}", "ANTHROPIC_API_KEY={{.Key}}",
			"{{with .Model}}ANTHROPIC_MODEL={{.}}{{end}}", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		},
		hidden:     []string{".claude", ".mcp.json"},
		modelSigns: anySigns,
		sessionMeta: map[string]json.RawMessage{"claudeCode": json.RawMessage(
			`{"options": {"settingSources": [], "strictMcpConfig": true, "disallowedTools": ["WebSearch", "WebFetch"]}}`)},
	}
}

func codex() row {
	return row{
		title: "Codex", program: "codex-acp", install: "npm install -g @agentclientprotocol/codex-acp",
		folders: []string{".local/bin"},
		// It makes its helper programs only in a home that lies outside its temp folder.
		line: `mkdir -p "$TMPDIR/codex" && TMPDIR="$TMPDIR/codex" exec {{word .Program}}`,
		// Its own sandbox cannot start inside ours, and without that it asks about nothing.
		env: []string{"CODEX_HOME={{.Home}}", "CODEX_API_KEY={{.Key}}", "INITIAL_AGENT_MODE=agent-full-access"},
		files: map[string]string{"config.toml": `{{with .Model}}model = {{quote .}}{{end}}
model_provider = "relay"
web_search = "disabled"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.relay]
name = "relay"
base_url = {{quote .URL}}
env_key = "CODEX_API_KEY"
wire_api = "responses"
`},
		hidden:     []string{".codex"},
		modelSigns: anySigns, authMethod: "api-key", neverAsks: true,
	}
}

// commandLine is an agent of which nothing is known. It is offered the relay
// under the usual names, and every agent's configuration is hidden from it.
func commandLine(program string) row {
	return row{
		title: program, program: program,
		line: "{{.Line}}",
		env: []string{
			"AUTOFIXD_MODEL={{.Model}}", "AUTOFIXD_MODEL_URL={{.URL}}", "AUTOFIXD_MODEL_KEY={{.Key}}",
			"AUTOFIXD_AGENT_HOME={{.Home}}",
			"OPENAI_BASE_URL={{.URL}}", "OPENAI_API_KEY={{.Key}}",
			"ANTHROPIC_BASE_URL={{.Origin}}", "ANTHROPIC_API_KEY={{.Key}}",
			"GROK_XAI_API_BASE_URL={{.URL}}", "XAI_API_KEY={{.Key}}",
		},
		hidden: []string{
			".opencode", "opencode.json", "opencode.jsonc", ".claude", ".mcp.json", ".codex", ".grok", ".cursor",
			".gemini", ".envrc",
		},
		modelSigns: anySigns,
	}
}
