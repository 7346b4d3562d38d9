package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport says which of our packages each may use, tests aside. A package is
// named by its first folder under internal/, and may use its own subfolders.
func mayImport(name string) (allowed []string, known bool) {
	shared := []string{"job", "forge", "clip", "disk", "escape", "redact", "remote"}
	step := append(slices.Clone(shared), "llm", "prompts")
	allowed, known = map[string][]string{
		"job": {"forge"}, "run": append(slices.Clone(shared), "llm", "state"), "clip": nil, "disk": nil, "testenv": nil,
		"escape": {"job", "clip"}, "redact": {"job", "clip"}, "remote": {"job"}, "schedule": {"job"},
		"prompts": shared, "llm": step, "state": shared, "terminal": shared, "standin": {"job"},
		"config": append(slices.Clone(shared), "schedule"),

		"sentry": shared, "vcs": shared, "sandbox": shared, "forge": shared,
		"approval": {"job", "disk"}, "relay": step, "fixer": append(slices.Clone(step), "approval", "relay"),
		"triage": step, "verify": step, "summarize": step,

		"workspace": append(slices.Clone(shared), "vcs", "sandbox"),
		"attempt":   append(slices.Clone(shared), "prompts", "vcs"),
		"night":     append(slices.Clone(shared), "llm", "attempt", "sentry", "triage", "vcs", "summarize", "forge", "state", "staging", "run"),
		"checkout":  append(slices.Clone(shared), "vcs"),
		"detect":    nil,
		"installed": append(slices.Clone(shared), "checkout", "workspace"),
		"byhand":    append(slices.Clone(shared), "run", "config", "detect", "llm", "attempt", "checkout", "installed", "workspace", "sentry", "vcs", "state", "summarize"),
		"starter":   append(slices.Clone(shared), "checkout", "detect", "config", "sentry"),
		"doctor":    append(slices.Clone(shared), "config", "sentry", "forge", "llm", "vcs", "workspace", "verify", "wiring", "chat", "daemon", "sandbox", "schedule", "prompts"),
		"staging":   append(slices.Clone(shared), "vcs"),
		"desk":      append(slices.Clone(shared), "night", "sentry", "summarize", "forge", "state"),
		"web":       append(slices.Clone(shared), "desk", "night", "sentry", "state", "stats"),
		"stats":     {"job", "state"},
		"chat":      shared,
		"daemon":    append(slices.Clone(shared), "schedule", "state"),
		"monitor":   append(slices.Clone(shared), "sentry"),
		"bench":     {"job", "remote", "standin", "state", "vcs", "workspace"},
		"demo":      {"job", "standin"},
	}[name]
	return allowed, known
}

func TestPackagesKeepToTheirLayers(t *testing.T) {
	t.Parallel()
	listing := must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "autofixd/...").Output())
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := layer(paths[0])
		allowed, known := mayImport(from)
		if from == "deploy" || from == "wiring" {
			continue
		}
		if !known && from != "cmd" {
			t.Errorf("%s has no import rule", paths[0])
		}
		for _, path := range paths[1:] {
			to := layer(path)
			forbidden := to != from && !slices.Contains(allowed, to)
			if from == "cmd" {
				forbidden = to == "standin" || to == "testenv"
			}
			if strings.HasPrefix(path, "autofixd/") && forbidden {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}

func layer(path string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, "autofixd/"), "internal/"), "/")
	return name
}
