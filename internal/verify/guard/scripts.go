package guard

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"autofixd/internal/job"
)

// Scripts returns the repository's files that the commands start directly. A fix
// that edited one would decide its own verdict.
func Scripts(commands job.Commands) []string {
	var scripts []string
	for _, line := range []string{commands.Setup, commands.Build, commands.Lint, commands.Test} {
		// A line that does not parse does not run either, and is reported then.
		parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil {
			continue
		}
		for node := range syntax.Preorder(parsed) {
			call, ok := node.(*syntax.CallExpr)
			if !ok {
				continue
			}
			script := startedBy(call.Args)
			outside := path.IsAbs(script) || strings.HasPrefix(script, "~")
			if script != "" && !outside && filepath.IsLocal(path.Join(commands.Dir, script)) {
				scripts = append(scripts, path.Join(commands.Dir, script))
			}
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}

func startedBy(words []*syntax.Word) string {
	if len(words) == 0 {
		return ""
	}
	program := words[0].Lit()
	interpreters := []string{"sh", "bash", "node", "python", "python3", "ruby", "php", ".", "source"}
	switch {
	case slices.Contains(interpreters, path.Base(program)) && program != "":
		if len(words) > 1 && !strings.HasPrefix(words[1].Lit(), "-") {
			return words[1].Lit()
		}
	case strings.Contains(program, "/"):
		return program
	}
	return ""
}
