package habit

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

// Form is how a subject is written.
type Form struct {
	before, after string
	lower         bool
	// longest is in characters, and zero for any length.
	longest int
}

// Write returns words as a subject that does nothing on a forge.
func (f Form) Write(words string) string {
	if f.before != "" {
		// A model may have given its words a prefix of its own.
		words = strings.TrimSuffix(conventional.ReplaceAllString(words, ""), ".")
	}
	first, size := utf8.DecodeRuneInString(words)
	word, _, _ := strings.Cut(words[size:], " ")
	// A name such as TypeError keeps its capitals.
	if f.lower && word == strings.ToLower(word) && size > 0 {
		words = string(unicode.ToLower(first)) + words[size:]
	}
	return escape.SubjectBetween(f.before, words, f.after, f.longest)
}

var (
	conventional = regexp.MustCompile(
		`^(?:fix|feat|chore|docs|refactor|test|perf|build|ci|style|revert|deps)(?:\(([\w@./ -]+)\))?!?: `)
	// tagged is a subject that starts with an area, a tag or a picture. One with a ticket's number cannot be imitated.
	tagged = regexp.MustCompile(`^(?:[\pL_./-]+: |\[[\pL_./ -]+\]:? |:\w+: |\pS\x{FE0F}? )`)
)

// Form returns the form for a fix of that name to those files, in a style as the config gives it.
func (h Habits) Form(style job.CommitStyle, name string, paths []string) Form {
	before, after, isPattern := strings.Cut(strings.ReplaceAll(string(style), job.IDField, name), job.SubjectField)
	prefixes, lower := h.sharedPrefixes()
	switch {
	case isPattern:
		isLower := conventional.MatchString(before) && !h.lint.capital
		return Form{before: before, after: after, lower: isLower, longest: h.lint.longest}
	case style == job.StylePlain:
		return Form{}
	case style == job.StyleConventional || h.lint.used || h.most(conventional.MatchString):
		capital := h.lint.capital || !h.lint.used && h.most(conventional.MatchString) && !lower
		prefix := h.conventionalPrefix(paths)
		return Form{before: prefix, lower: !capital, longest: h.lint.longestAfter(prefix)}
	case !prefixes:
		return Form{lower: lower}
	}
	var ofFixes []string
	for _, commit := range h.recent {
		if prefix := tagged.FindString(commit.Subject); saysFix.MatchString(prefix) || strings.Contains(prefix, ":bug:") {
			ofFixes = append(ofFixes, prefix)
		}
	}
	return Form{before: cmp.Or(commonest(ofFixes), h.nearest(paths, tagged.FindString)), lower: lower}
}

func (h Habits) sharedPrefixes() (prefixes, lower bool) {
	return h.most(tagged.MatchString), h.most(func(subject string) bool {
		first, _ := utf8.DecodeRuneInString(tagged.ReplaceAllString(conventional.ReplaceAllString(subject, ""), ""))
		return unicode.IsLower(first)
	})
}

func (h Habits) most(holds func(subject string) bool) bool {
	count := 0
	for _, commit := range h.recent {
		if holds(commit.Subject) {
			count++
		}
	}
	return count >= leastSeen && 2*count > len(h.recent)
}

func (h Habits) conventionalPrefix(paths []string) string {
	kind := "fix"
	if at := slices.IndexFunc(h.lint.types, saysFix.MatchString); at >= 0 && !slices.Contains(h.lint.types, kind) {
		kind = h.lint.types[at]
	}
	if scope := h.scope(paths); scope != "" {
		kind += "(" + scope + ")"
	}
	return kind + ": "
}

func (h Habits) scope(paths []string) string {
	scopeOf := func(subject string) string {
		match := conventional.FindStringSubmatch(subject)
		if match == nil || len(h.lint.scopes) > 0 && !slices.Contains(h.lint.scopes, match[1]) {
			return ""
		}
		return match[1]
	}
	usual := h.most(func(subject string) bool { return scopeOf(subject) != "" })
	if h.lint.barsScope || !h.lint.needsScope && !usual {
		return ""
	}
	folders := strings.Split(path.Dir(cmp.Or(paths...)), "/")
	if at := slices.IndexFunc(folders, func(name string) bool { return slices.Contains(h.lint.scopes, name) }); at >= 0 {
		return folders[at]
	}
	scope := h.nearest(paths, scopeOf)
	if scope != "" || !h.lint.needsScope {
		return scope
	}
	return cmp.Or(cmp.Or(h.lint.scopes...), plainName.FindString(folders[len(folders)-1]), "core")
}

var plainName = regexp.MustCompile(`^\w[\w-]*$`)

// nearest returns what the commits to those files mostly have, or else those to their folders.
func (h Habits) nearest(paths []string, part func(subject string) string) string {
	for _, place := range []func(string) string{path.Clean, path.Dir} {
		var found []string
		for _, commit := range h.recent {
			near := slices.ContainsFunc(commit.Paths, func(file string) bool {
				return slices.ContainsFunc(paths, func(own string) bool { return place(own) == place(file) })
			})
			if value := part(commit.Subject); near && value != "" {
				found = append(found, value)
			}
		}
		if len(found) > 0 {
			return commonest(found)
		}
	}
	return ""
}
