package vcs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// cacheRules come before every .gitignore. Python leaves these folders beside
// new files too, where no run on the base could have shown them.
const cacheRules = "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n"

var (
	globSyntax = regexp.MustCompile(`[\\*?\[ ]`)
	// gitGlobParts finds what doublestar reads otherwise than git, stepping over escapes.
	gitGlobParts = regexp.MustCompile(`\\.|[{}]|\*{3,}|\[:[a-z]+:\]`)
	asDoublestar = map[string]string{
		"{": `\{`, "}": `\}`,
		"[:digit:]": "0-9", "[:lower:]": "a-z", "[:upper:]": "A-Z", "[:alpha:]": "A-Za-z",
		"[:alnum:]": "0-9A-Za-z", "[:xdigit:]": "0-9A-Fa-f", "[:space:]": " \t\r\n",
	}
)

// ignoreRule is one line of a .gitignore. go-git's matcher is not used, since
// it lets a negated folder expose all that is in it and misreads [!a] and a/**.
type ignoreRule struct {
	// prefix is the folder of the .gitignore, with its slash.
	prefix, glob                   string
	anchored, negated, foldersOnly bool
}

// ignoreRules apply within one folder; later ones win.
type ignoreRules []ignoreRule

// with adds the rules of the .gitignore at prefix.
func (rules ignoreRules) with(prefix, text string) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = strings.TrimSuffix(line, "\r")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{prefix: prefix}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		rule.glob = gitGlobParts.ReplaceAllStringFunc(strings.TrimPrefix(line, "/"), func(part string) string {
			if part[0] == '*' {
				return "**"
			}
			return cmp.Or(asDoublestar[part], part)
		})
		if strings.HasSuffix(rule.glob, "/**") {
			rule.glob += "/*" // what is inside, and not the folder itself
		}
		if doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// ignore judges a path whose folder is not ignored.
func (rules ignoreRules) ignore(name string, isFolder bool) bool {
	for _, rule := range slices.Backward(rules) {
		subject := path.Base(name)
		if rule.anchored {
			subject = name[len(rule.prefix):]
		}
		if (isFolder || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, subject) {
			return !rule.negated
		}
	}
	return false
}
