package runner

import (
	"cmp"
	"regexp"
	"strings"

	"autofixd/internal/text/escape"
)

// These keep what comes before the call, such as the activation of a virtual environment.
var (
	unittestCall = regexp.MustCompile(`^.*?-m unittest\b`)
	djangoCall   = regexp.MustCompile(`^.*?\b(?:manage\.py|django-admin|-m django) test\b(?: --settings[= ][\w.]+)?`)
)

var unittest = runner{
	name: "unittest", parse: parseLines,
	command: func(t target) string {
		return cmp.Or(unittestCall.FindString(t.line), "python -m unittest") + " " + dottedName(t)
	},
}

var django = runner{
	name: "Django", parse: parseLines,
	command: func(t target) string {
		return cmp.Or(djangoCall.FindString(t.line), "python manage.py test") + " " + dottedName(t)
	},
}

func dottedName(t target) string {
	module := strings.ReplaceAll(strings.TrimSuffix(t.file, ".py"), "/", ".")
	return escape.ShellWord(module + "." + strings.ReplaceAll(t.name, titleSeparator, "."))
}
