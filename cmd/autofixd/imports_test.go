package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/testenv/must"
)

// layers run from the bottom up. A package may import one of a lower layer, or one
// that shares its entry. An entry covers its folder and all below it that has no entry of its own.
func layers() [][]string {
	return [][]string{
		{"text/clip", "text/linediff", "text/phrase", "system/disk", "system/sleep", "forge/marker", "deploy"},
		{"source/crash"},
		{"job"},
		{"text/richtext"},
		{"run/progress", "text/escape", "text/redact", "daemon/schedule"},
		{"habit", "system/remote", "state/outbox", "prompts"},
		{"source"},
		{"llm", "state", "config", "vcs", "sandbox", "forge", "source/sentry", "source/frames", "onboard/ci"},
		{"source/bugsink", "run", "workspace", "triage", "fixer", "verify", "summarize", "attempt", "daemon"},
		{"night/ledger", "night/repo", "night/intake", "night/background", "onboard/detect", "localfix/checkout"},
		{"night/judge", "night/publish", "night/revise", "night/confirm", "night/staging", "night/inhand", "night/lessons", "localfix/installed"},
		{"night", "localfix", "backtest"},
		{"frontend"},
		{"wiring"},
		{"onboard"},
		{"testenv"},
		{"standin"},
		{"demo"},
		{"cmd", "bench", "deploy/seccompgen", "deploy/vmnight", "deploy/nodenight"},
	}
}

// entryOf returns a package's entry in layers and its height, which is -1 if it has none.
func entryOf(importPath string) (entry string, height int) {
	entry = strings.TrimPrefix(strings.TrimPrefix(importPath, "autofixd/"), "internal/")
	for ; entry != "."; entry = path.Dir(entry) {
		height = slices.IndexFunc(layers(), func(layer []string) bool { return slices.Contains(layer, entry) })
		if height >= 0 {
			break
		}
	}
	return entry, height
}

func TestPackagesKeepToTheirLayers(t *testing.T) {
	t.Parallel()
	listing := must.Get(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "autofixd/...").Output())
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from, ceiling := entryOf(paths[0])
		if ceiling < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if !strings.HasPrefix(imported, "autofixd/") {
				continue
			}
			to, height := entryOf(imported)
			forTests := to == "standin" || to == "testenv"
			if to != from && (height >= ceiling || from == "cmd" && forTests) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
