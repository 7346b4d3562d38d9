package runner

import "autofixd/internal/text/escape"

var bunTest = runner{
	name: "bun test", junit: "bun/*.xml", runsAll: true,
	command: func(t target) string { return "bun test " + escape.ShellWord(t.local()) },
}
