package inhand

import (
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func TestWhatNamesAnErrorAndWhatSaysItIsFixed(t *testing.T) {
	failure := job.TrackedError{ID: "77", ShortID: "SHOP-1", Permalink: "https://sentry.io/organizations/acme/issues/77/"}
	for text, want := range map[string][2]bool{
		"Fixes SHOP-1":                                       {true, true},
		"fix(cart): no items (shop-1)":                       {true, true},
		"Round down\n\nResolves: API-2, SHOP-1":              {true, true},
		"Closes https://acme.sentry.io/issues/77/?project=4": {true, true},
		"Fix the logs\n\nThis helps with SHOP-1":             {true, false},
		"maria/handle-SHOP-1-no-items":                       {true, false},
		"SHOP-1: fix the total":                              {true, true},
		"[SHOP-1] Fix the total":                             {true, true},
		"SHOP-1: add a log line":                             {true, false},
		"Fix shop-1.4 on renovate/shop-1":                    {false, false},
		"Fixes SHOP-12 and WEB-SHOP-1":                       {false, false},
		"Fixes https://gitlab.com/acme/shop/-/issues/77":     {false, false},
		"Fixes https://acme.sentry.io/issues/771/ and #77":   {false, false},
	} {
		expect.Equal(t, text, [2]bool{namedIn(text).has(failure), fixedBy(text).has(failure)}, want)
	}
}
