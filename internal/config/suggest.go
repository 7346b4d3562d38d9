package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var secretKey = regexp.MustCompile(`(?i)(token|key|secret|password|dsn|webhook_url)$`)

func suggestKey(name string, keys []string) string {
	if secretKey.MatchString(name) {
		return whereSecretsGo
	}
	lower := strings.ToLower(name)
	nearest := slices.MinFunc(keys, func(a, b string) int { return distance(lower, a) - distance(lower, b) })
	ofProject := slices.Contains(namesOf(reflect.TypeFor[Project]()), name)
	switch {
	case slices.Contains(namesOf(reflect.TypeFor[Limits]()), name):
		return "It belongs under limits; check its indentation."
	case slices.Contains(namesOf(reflect.TypeFor[Config]()), name):
		return "It belongs at the top level, with no indentation."
	case distance(lower, nearest) <= max(2, len(nearest)/3) && !ofProject:
		return "Did you mean " + nearest + "?"
	}
	return "Check its indentation. The keys here are " + strings.Join(keys, ", ") + "."
}

// distance counts the edits that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
