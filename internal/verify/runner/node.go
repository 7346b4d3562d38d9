package runner

import "autofixd/internal/text/escape"

var nodeTest = runner{
	name: "node --test", parse: parseLines,
	command: func(t target) string { return "node --test " + escape.ShellWord(t.file) },
}

var mocha = runner{
	name: "Mocha", parse: parseLines,
	command: func(t target) string { return "npx mocha " + escape.ShellWord(t.file) },
}
