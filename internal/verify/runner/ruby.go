package runner

import (
	"regexp"
	"strings"

	"autofixd/internal/text/escape"
)

var railsCall = regexp.MustCompile(`[\w./]*\brails test\b`)

var rspec = runner{
	name: "RSpec", parse: parseLines,
	command: func(t target) string { return bundled(t) + "rspec " + escape.ShellWord(t.file) },
}

// Minitest also starts at the end of any program that has loaded it for its assertions.
var minitest = runner{
	name: "Minitest", parse: parseLines, mayIdle: true,
	command: func(t target) string {
		if rails := railsCall.FindString(t.line); rails != "" {
			return bundled(t) + rails + " " + escape.ShellWord(t.file)
		}
		return bundled(t) + "ruby -Ilib -Itest " + escape.ShellWord(t.file)
	},
}

func bundled(t target) string {
	if strings.Contains(t.line, "bundle exec ") {
		return "bundle exec "
	}
	return ""
}
