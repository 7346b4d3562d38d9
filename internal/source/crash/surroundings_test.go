package crash_test

import (
	"testing"
	"time"

	"autofixd/internal/source/crash"
)

func TestOtherEventsAreReducedToHowTheyDiffer(t *testing.T) {
	event := func(value, sku, server string) crash.Occurrence {
		return crash.Occurrence{
			Time:       time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC),
			Exceptions: []crash.Exception{{Type: "KeyError", Value: value}},
			Extra:      []crash.Pair{{Name: "shop", Value: "7"}, {Name: "sku", Value: sku}},
			Tags: []crash.Pair{
				{Name: "browser", Value: "Safari 17"}, {Name: "level", Value: "error"}, {Name: "server", Value: server},
			},
		}
	}
	latest := event("'price'", "A", "one")
	around := crash.Surroundings{Events: []crash.Occurrence{
		latest, event("'price'", "B", "one"), event("'price'", "B", "one"), event("'tax'", "A", "two"),
	}}
	same(t, around.Spread(&latest), `Tags:
  browser: Safari 17 (4 of 4)
  server: one (3 of 4), two (1 of 4)
An event of 1 Mar 12:00 UTC differs in:
  Extra data:
    sku = B
An event of 1 Mar 12:00 UTC differs in:
  KeyError: 'tax'
  Tags:
    server = two
`)
	same(t, around.Lead(&latest), `Its events agree on:
  browser: Safari 17 (4 of 4)
Other events of it say:
  KeyError: 'tax'
`)
	same(t, crash.Surroundings{Events: around.Events[:2]}.Lead(&latest), "")
}
