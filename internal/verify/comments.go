package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// quoted is text in which a comment's mark is none. A lone backslash covers a regular expression's slashes.
const quoted = `"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`" + `|\\.`

// commentStyles match quoted text, a comment with the space before it, or an empty line.
var commentStyles = []struct {
	names   string
	pattern *regexp.Regexp
}{
	{"*." + scriptExtensions, comments(slashes)},
	{"*.{go,rs,java,kt,scala,cs,swift,dart,c,h,cc,cpp,css}", comments(slashes)},
	{"*.{py,rb,sh,ex,exs,yml,yaml,toml}", comments(hash)},
	{"*.php", comments(slashes + "|" + hash)},
	{"*.{vue,svelte}", comments(slashes + `|<!--(?s:.*?)-->`)},
	{"*.sql", comments(`--.*|/\*(?s:.*?)\*/`)},
}

const (
	slashes = `//.*|/\*(?s:.*?)\*/`
	hash    = `#(?:[^!\[{\n].*|$)`
)

func comments(marks string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + quoted + `|\s+(?:` + marks + `)|\n[ \t]*$`)
}

var (
	// directive matches the comments that a compiler, a bundler or a framework acts on.
	directive = regexp.MustCompile(`//go:|\+build|#cgo|#include|coding[:=]|frozen_string_literal|webpack[A-Z]|` +
		`@(?:jsx|vite-|[A-Z][\w\\]*\()|/\*\+`)
	// docstring follows the head of a Python module, class or function.
	docstring = regexp.MustCompile(`(\A|\)(?: *->.*)?:|\bclass \w+:)\s*\n\s*r?"""(?s:.*?)"""`)
)

// onlyComments reports whether the files differ in comments, and in nothing else but prose.
func (list files) onlyComments() bool {
	code := slices.DeleteFunc(slices.Clone(list), func(f file) bool {
		return matchesAny([]string{"*.{md,rst}"}, path.Base(f.Path))
	})
	return len(code) > 0 && !slices.ContainsFunc(code, func(f file) bool { return !f.onlyComments() })
}

func (f file) onlyComments() bool {
	// White space alone can be a fix: a line's end, or an empty line in a text.
	reworded := !slices.Equal(strings.Fields(f.before), strings.Fields(f.after))
	return reworded && f.Before.Mode == f.After.Mode && uncommented(f.Path, f.before) == uncommented(f.Path, f.after)
}

// uncommented is source without its comments. In an unknown language it has none.
func uncommented(name, source string) string {
	source = "\n" + strings.ReplaceAll(source, "\r\n", "\n")
	for _, style := range commentStyles {
		if !matchesAny([]string{style.names}, path.Base(name)) {
			continue
		}
		source = style.pattern.ReplaceAllStringFunc(source, func(token string) string {
			if strings.TrimLeft(token, " \t\n") == token || directive.MatchString(token) {
				return token
			}
			return ""
		})
	}
	if path.Ext(name) == ".py" {
		source = docstring.ReplaceAllString(source, "$1")
	}
	return source
}
