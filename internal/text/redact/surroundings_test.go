package redact_test

import (
	"fmt"
	"testing"

	"autofixd/internal/source/crash"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

func TestNobodyAroundAnErrorCanBeKnown(t *testing.T) {
	around := crash.Surroundings{
		Events: []crash.Occurrence{{User: pairs("username", "quillfeather"), Contexts: pairs("geo.latitude", "55.70466")}},
		Tags:   []crash.TagSpread{{Name: "transaction", Values: []crash.TagCount{{Value: "/u/quillfeather"}}}},
		Spans:  []crash.Span{{Op: "db.sql", Description: "SELECT id FROM people WHERE nick = 'thornwick' LIMIT 21"}},
	}
	for i := range 20 {
		first, last := fmt.Sprintf("Given%c", 'a'+i), fmt.Sprintf("Family%c", 'a'+i)
		around.People = append(around.People, pairs("name", first+" "+last, "email", first+"@mailbox.org"))
		around.Feedback = append(around.Feedback, first+" here, on (415) 555-0134. The cart broke on 2026-02-28. "+last)
	}
	got := fmt.Sprint(redact.NewScrubber().Surroundings(around))
	expect.NoText(t, got, "quillfeather", "70466", "thornwick", "Given", "Family", "0134")
	expect.Text(t, got, "The cart broke on 2026-02-28.", "WHERE nick = '", "LIMIT 21")
}
