package runner

import (
	"cmp"
	"regexp"
	"strings"

	"autofixd/internal/text/escape"
)

var (
	phpunitCall = regexp.MustCompile(`^[\w./= -]*\b(?:phpunit(?:\.phar)?|artisan test)\b`)
	// phpunitSkip is a line of the TeamCity log. Unlike the XML, that says why a test was skipped.
	phpunitSkip   = regexp.MustCompile(`##teamcity\[testIgnored name='((?:[^|']|\|.)*)' message='((?:[^|']|\|.)*)'`)
	teamCityWords = strings.NewReplacer("||", "|", "|'", "'", "|n", "\n", "|r", "", "|[", "[", "|]", "]")
)

var phpunit = runner{
	name: "PHPUnit", parse: parsePHPUnit,
	title: func(name string) string {
		method, _, _ := strings.Cut(name, " with data set ")
		return lastTitle(method)
	},
	command: func(t target) string {
		return cmp.Or(phpunitCall.FindString(t.line), "vendor/bin/phpunit") +
			" --filter " + escape.ShellWord(t.title) + " " + escape.ShellWord(t.file)
	},
}

func parsePHPUnit(c call) (findings, error) {
	tests, err := parseJUnit(c.report, c.unit)
	reasons := map[string][]string{}
	for _, match := range phpunitSkip.FindAllStringSubmatch(c.log, -1) {
		name := teamCityWords.Replace(match[1])
		reasons[name] = append(reasons[name], teamCityWords.Replace(match[2]))
	}
	for i, test := range tests {
		if name := lastTitle(test.Name); test.Skipped() && len(reasons[name]) > 0 {
			tests[i].Output, reasons[name] = reasons[name][0], reasons[name][1:]
		}
	}
	return findings{tests: tests}, err
}
