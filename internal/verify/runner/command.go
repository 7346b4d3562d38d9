package runner

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"autofixd/internal/text/escape"
)

var (
	pytestCall = regexp.MustCompile(`^[\w./= -]*\bpytest\b`)
	goBuildArg = regexp.MustCompile(`\s(-race|-tags[= ][\w,]+)\b`)
)

// ShortCommand is what a person would type in test.Dir to run just that test or
// its file, or "" if there is no such command. It is a guess: the project's own
// command may set things up in ways that it does not.
func (s Suite) ShortCommand(test Test) string {
	file, err := filepath.Rel(test.Dir, test.Unit)
	if err != nil {
		return ""
	}
	local := strings.TrimSuffix("./"+file, "/.")
	if strings.HasPrefix(file, "-") {
		file = local
	}
	switch test.Runner {
	case goTest:
		flags := strings.Join(goBuildArg.FindAllString(s.Command.Line, -1), "")
		return "go test" + flags + " -run " + escape.ShellWord("^"+test.Title()+"$") + " " + escape.ShellWord(local)
	case pytest:
		if !strings.Contains(test.Name, titleSeparator) {
			function, _, _ := strings.Cut(test.Name, "[")
			file += "::" + function
		}
		return cmp.Or(pytestCall.FindString(s.Command.Line), "pytest") + " " + escape.ShellWord(file)
	case nodeTest:
		return "node --test " + escape.ShellWord(file)
	case vitest:
		return "npx vitest run " + escape.ShellWord(file)
	case jest:
		return "npx jest --runTestsByPath " + escape.ShellWord(file)
	case mocha:
		return "npx mocha " + escape.ShellWord(file)
	case bunTest:
		return "bun test " + escape.ShellWord(local)
	}
	return ""
}
