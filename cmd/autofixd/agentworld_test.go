package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/must"
)

// realAgent returns the path of an agent that .ci/agents has installed.
func realAgent(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("AUTOFIXD_TEST_AGENTS")
	if dir == "" {
		testenv.Missing(t, "AUTOFIXD_TEST_AGENTS is not set; .ci/agents installs the agents")
	}
	return filepath.Join(dir, "bin", name)
}

// newAgentWorld has one bug, and a real agent where its installer would put it.
func newAgentWorld(t testing.TB, name string) *world {
	t.Helper()
	program := realAgent(t, name)
	w := newConfinedWorld(t)
	w.unset("PATH")
	w.env = append(w.env, "PATH=/usr/bin:/bin")
	must.Do(os.MkdirAll(w.path("."+name, "bin"), 0o755))
	must.Do(os.Symlink(program, w.path("."+name, "bin", name)))
	w.addBug("total", sentry.Issue{})
	w.configure("", "agent: "+name)
	return w
}

// agentTools writes calls of one agent's tools.
type agentTools struct{ write, path, run string }

func grokTools() agentTools     { return agentTools{"write", "file_path", "run_terminal_command"} }
func openCodeTools() agentTools { return agentTools{"write", "filePath", "bash"} }

func call(name string, arguments map[string]string) model.Reply {
	return model.Function(name, string(must.Get(json.Marshal(arguments))))
}

func (a agentTools) file(path, content string) model.Reply {
	return call(a.write, map[string]string{a.path: path, "content": content})
}

func (a agentTools) command(line string) model.Reply {
	return call(a.run, map[string]string{"command": line, "description": "check"})
}

func (a agentTools) test() model.Reply {
	return a.file("tests/total_test.sh", ". lib/total.sh\n[ \"$(total)\" = right ] || { echo 'WrongAnswer: total is wrong'; exit 1; }\n")
}

func (a agentTools) fix() model.Reply { return a.file("lib/total.sh", "total() { echo right; }\n") }

func asksForTitle(request model.Request) bool { return slices.Contains(request.Tools, "session_title") }

// turnsOfAgent gives the nth reply to the nth turn, and answers Grok's call for a title apart.
func turnsOfAgent(replies ...model.Reply) script {
	return script{fix: func(request model.Request) model.Reply {
		if asksForTitle(request) {
			return call("session_title", map[string]string{"session_title": "Fix total"})
		}
		return model.Sequence(replies...)(request)
	}}
}

// agentRequests are the agent's requests, less those for a title.
func (w *world) agentRequests() []model.Request {
	return slices.DeleteFunc(w.requests(""), asksForTitle)
}

// transcript is all that the first run recorded.
func (w *world) transcript() string { return w.exec("show", "1").wantCode(exitOK).stdout }

// agentHome is the home that the agent was given, going by its prompt.
func agentHome(request model.Request) string {
	return regexp.MustCompile("scratch files, in `(.*?)`").FindStringSubmatch(strings.Join(request.Users, "\n"))[1] + "/agent"
}

func loginFile(token, expires string) string {
	const client = "b1a00492-073a-47ea-816f-4c329264a828"
	return fmt.Sprintf(`{"https://auth.x.ai::%s": {"key": %q, "auth_mode": "oidc", "create_time": "2020-01-01T00:00:00Z", "user_id": "u",
		"refresh_token": "test-refresh-token", "expires_at": %q, "oidc_issuer": "https://auth.x.ai", "oidc_client_id": %[1]q}}`, client, token, expires)
}
