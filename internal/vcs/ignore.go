package vcs

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// cacheRules come before every .gitignore. Python leaves these folders beside
// new files too, where no run on the base could have shown them.
const cacheRules = "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n"

var globSyntax = regexp.MustCompile(`[\\*?\[ ]`)

// literal is a pattern that matches only name.
func literal(name string) string { return globSyntax.ReplaceAllString(name, `\$0`) }

// ignoreList joins the commit's .gitignore files into one list for git. Left to
// itself, git would read those in the folder, with which a model could hide a file or expose one.
func (c *Clone) ignoreList() (string, error) {
	var names []string
	for name, file := range c.tracked {
		if path.Base(name) == ".gitignore" && file.isFile() && !strings.Contains(name, "\n") {
			names = append(names, name)
		}
	}
	// A later rule wins, and so must a deeper file.
	slices.SortFunc(names, func(a, b string) int { return len(a) - len(b) })
	var list strings.Builder
	list.WriteString(cacheRules)
	for _, name := range names {
		text, err := c.mirror.objects().readBlob(name, c.tracked[name].hash)
		if err != nil {
			return "", err
		}
		for rule := range strings.SplitSeq(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
			list.WriteString(fromRoot(strings.TrimSuffix(name, ".gitignore"), rule) + "\n")
		}
	}
	return list.String(), nil
}

// fromRoot turns a rule of the folder prefix, which ends in a slash, into one of the root.
func fromRoot(prefix, rule string) string {
	if prefix == "" || strings.HasPrefix(rule, "#") {
		return rule
	}
	start := "/"
	if rest, negated := strings.CutPrefix(rule, "!"); negated {
		start, rule = "!/", rest
	}
	switch name := strings.TrimSuffix(strings.TrimRight(rule, " \r"), "/"); {
	case name == "":
		return ""
	case strings.Contains(name, "/"):
		return start + literal(prefix) + strings.TrimPrefix(rule, "/")
	}
	return start + literal(prefix) + "**/" + rule
}
