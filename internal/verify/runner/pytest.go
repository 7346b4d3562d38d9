package runner

import (
	"cmp"
	"regexp"
	"strings"

	"autofixd/internal/text/escape"
)

var pytestCall = regexp.MustCompile(`^[\w./= -]*\bpytest\b`)

var pytest = runner{
	name: "pytest", parse: parseLines, junit: "pytest.xml",
	title: func(name string) string {
		title, _, _ := strings.Cut(name, "[")
		return title[strings.LastIndexAny(title, ": ")+1:]
	},
	command: func(t target) string {
		if !strings.Contains(t.name, titleSeparator) {
			function, _, _ := strings.Cut(t.name, "[")
			t.file += "::" + function
		}
		return cmp.Or(pytestCall.FindString(t.line), "pytest") + " " + escape.ShellWord(t.file)
	},
}
