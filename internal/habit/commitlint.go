package habit

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	commitlintFile = regexp.MustCompile(`^(?:\.commitlintrc(?:\.\w+)?|commitlint\.config\.\w+)$`)
	packageFile    = regexp.MustCompile(`^package\.json$`)
	inPackage      = regexp.MustCompile(`"commitlint"\s*:\s*\{`)
	// ruleName starts a rule, whose level and values follow.
	ruleName = regexp.MustCompile(`\b((?:type|scope|subject|header|body|footer)-[a-z-]+|parserPreset|prompt|ignores)["']?\s*:`)
	ruleWord = regexp.MustCompile(`[\w@./-]*\w`)
	// computed is a list in JavaScript that has a variable or a call for its values.
	computed = regexp.MustCompile(`["']always["'],\s*[A-Za-z_]|\.\.\.\w`)
	// conventionalRules are a preset or a rule that wants a type.
	conventionalRules = regexp.MustCompile(`config-(?:conventional|angular|\w+-scopes)|type-`)
	comments          = regexp.MustCompile(`(?m)(?:^|\s)(?://|#).*$`)
)

// commitlint is what a project's settings for it demand of a subject.
type commitlint struct {
	used          bool
	types, scopes []string
	// needsScope and barsScope are both false where a scope is free.
	needsScope, barsScope bool
	capital               bool
	// longest is of the whole line, and longestWords of what follows the type and scope.
	longest, longestWords int
}

func (l commitlint) longestAfter(prefix string) int {
	if l.longestWords == 0 {
		return l.longest
	}
	return min(cmp.Or(l.longest, math.MaxInt), len(prefix)+l.longestWords)
}

// readCommitlint reads the settings as words, which does for JSON, YAML and plain JavaScript alike. It runs nothing.
func readCommitlint(config, packageJSON string) commitlint {
	if at := inPackage.FindStringIndex(packageJSON); config == "" && at != nil {
		config = packageJSON[at[1]:]
	}
	config = comments.ReplaceAllString(config, "")
	lint := commitlint{used: conventionalRules.MatchString(config)}
	switch {
	case strings.Contains(config, "config-angular"):
		lint.longest = 72
	case lint.used:
		lint.longest = 100
	}
	rules := ruleName.FindAllStringSubmatchIndex(config, -1)
	for i, at := range rules {
		end := len(config)
		if i+1 < len(rules) {
			end = rules[i+1][0]
		}
		list, _, _ := strings.Cut(config[at[1]:end], "]")
		words := ruleWord.FindAllString(list, -1)
		enforced := len(words) > 1 && (words[0] == "2" || strings.HasSuffix(words[0], "Error"))
		if enforced && !computed.MatchString(list) {
			lint.add(config[at[2]:at[3]], words[1] == "always", words[2:])
		}
	}
	return lint
}

func (l *commitlint) add(rule string, always bool, values []string) {
	switch {
	case rule == "scope-empty":
		l.needsScope, l.barsScope = !always, always
	case !always || len(values) == 0:
	case rule == "type-enum":
		l.types = values
	case rule == "scope-enum":
		l.scopes = values
	case rule == "subject-case":
		l.capital = values[0] == "sentence-case"
	case rule == "header-max-length":
		l.longest, _ = strconv.Atoi(values[0])
	case rule == "subject-max-length":
		l.longestWords, _ = strconv.Atoi(values[0])
	}
}
