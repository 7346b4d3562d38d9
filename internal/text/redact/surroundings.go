package redact

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
)

var (
	sqlLiteral = regexp.MustCompile(`'((?:[^']|'')+)'`)
	// longNumber is a phone's, as people type one.
	longNumber = regexp.MustCompile(`(\d(?:[ ()-]{0,2}\d){8,})`)
)

// Surroundings returns a copy with its personal data, credentials and the daemon's own
// secrets masked, and its people gone. The releases' revisions are for git alone, and stay.
func (s *Scrubber) Surroundings(around crash.Surroundings) crash.Surroundings {
	around = hideAll(s, around)
	var who, names user
	for _, person := range around.People {
		who, names = append(who, newUser(person)...), append(names, newUser(wordsOfName(person))...)
	}
	for _, event := range around.Events {
		who = append(who, newUser(event.User)...)
	}
	around.People = nil
	around.Events = mapped(around.Events, func(event crash.Occurrence) crash.Occurrence {
		return *newUser(event.User).occurrence(event)
	})
	around.Tags = mapped(around.Tags, func(tag crash.TagSpread) crash.TagSpread {
		tag.Values = mapped(tag.Values, func(count crash.TagCount) crash.TagCount {
			count.Value = who.pair(crash.Pair{Name: tag.Name, Value: count.Value}).Value
			return count
		})
		return tag
	})
	for _, release := range []*crash.Release{&around.FirstRelease, &around.LastGoodRelease} {
		release.Version = who.pair(crash.Pair{Name: "release", Value: release.Version}).Value
	}
	around.Spans = mapped(around.Spans, func(span crash.Span) crash.Span {
		if strings.HasPrefix(span.Op, "db") {
			span.Description = maskGroups(sqlLiteral, span.Description)
		}
		span.Op, span.Description = who.text(span.Op), who.text(span.Description)
		return span
	})
	around.Logs = mapped(around.Logs, who.crumb)
	around.OtherErrors = mapped(around.OtherErrors, who.text)
	writers := slices.Concat(who, names)
	around.Feedback = mapped(around.Feedback, func(text string) string {
		return writers.text(maskGroups(longNumber, text))
	})
	return around
}

// wordsOfName are for what people write, who sign with a part of their name. Elsewhere
// "Will" or "Page" is more likely a word of the error.
func wordsOfName(person []crash.Pair) (words []crash.Pair) {
	for _, pair := range person {
		if pair.Name != "name" {
			continue
		}
		for word := range strings.FieldsSeq(pair.Value) {
			words = append(words, crash.Pair{Name: pair.Name, Value: word})
		}
	}
	return words
}

// maskGroups masks what the pattern's group matches.
func maskGroups(pattern *regexp.Regexp, text string) string {
	var spans []span
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, span{match[2], match[3]})
	}
	return replace(text, spans, mask)
}
