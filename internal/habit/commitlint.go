package habit

import (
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
	comments = regexp.MustCompile(`(?m)(?:^|\s)(?://|#).*$`)
)

// commitlint is what a project's settings for it demand of a subject.
type commitlint struct {
	used          bool
	types, scopes []string
	// needsScope and barsScope are both false where a scope is free.
	needsScope, barsScope bool
	capital               bool
	longest               int
}

// readCommitlint reads the settings as words, which does for JSON, YAML and plain JavaScript alike. It runs nothing.
func readCommitlint(config, packageJSON string) commitlint {
	if at := inPackage.FindStringIndex(packageJSON); config == "" && at != nil {
		config = packageJSON[at[1]:]
	}
	config = comments.ReplaceAllString(config, "")
	lint := commitlint{used: strings.Contains(config, "config-") || strings.Contains(config, "type-")}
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
		if len(words) > 1 && (words[0] == "2" || strings.HasSuffix(words[0], "Error")) {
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
	}
}
