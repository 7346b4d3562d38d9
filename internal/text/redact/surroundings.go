package redact

import "autofixd/internal/source/crash"

// Surroundings returns a copy with its personal data, credentials and the daemon's own
// secrets masked, and its people gone. The releases' revisions are for git alone, and stay.
func (s *Scrubber) Surroundings(around crash.Surroundings) crash.Surroundings {
	around = hideAll(s, around)
	who := newUser(around.People)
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
		span.Op, span.Description = who.text(span.Op), who.text(span.Description)
		return span
	})
	around.Logs = mapped(around.Logs, who.crumb)
	around.OtherErrors, around.Feedback = mapped(around.OtherErrors, who.text), mapped(around.Feedback, who.text)
	return around
}
