package detect

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/job"
)

// Lacking returns the checks that commands do not seem to make. A check is made if they
// reach every tool that it does, or else hold its words.
func Lacking(repo fs.FS, checks []Check, commands job.Commands) (lacking []Check) {
	lines := strings.Join([]string{commands.Build, commands.Lint, commands.Test}, "\n")
	ours := lines + "\n" + folder{repo, filepath.Clean(commands.Dir)}.behind(lines, 0)
	for _, check := range checks {
		named := wordsIn(flag.ReplaceAllString(check.calls, ""))
		tools := toolsIn(check.calls + "\n" + folder{repo, check.dir}.behind(check.calls, 0))
		if !holds(wordsIn(ours), named) && (len(tools) == 0 || !holds(toolsIn(ours), tools)) {
			lacking = append(lacking, check)
		}
	}
	return lacking
}

func holds(all, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(all, word) })
}

// wordsIn leaves out the words in which two ways to start a script differ.
func wordsIn(text string) []string {
	return slices.DeleteFunc(wordBreak.Split(text, -1), func(word string) bool {
		return slices.Contains([]string{"run", "exec", "npx", "python", "python3"}, path.Base(word)) || word == ""
	})
}

func toolsIn(text string) (tools []string) {
	// Neighbours would share the space between them.
	text = strings.ReplaceAll(text, "\n", " \n ")
	for _, match := range append(linter.FindAllString(text, -1), testRunner.FindAllString(text, -1)...) {
		tools = append(tools, strings.Trim(match, " \t\n/(@):;"))
	}
	return tools
}
