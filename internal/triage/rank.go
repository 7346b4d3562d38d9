package triage

import (
	"cmp"
	"slices"

	"autofixd/internal/job"
)

// OfferLimit is the most errors that the model sees in one run of a project, so
// that 5,000 open errors cost no more than this many.
const OfferLimit = 50

// Rank sorts errors by how much they deserve a place in the offer. New and rising
// ones lead their level, or old noise that is never chosen would hide them.
func Rank(errors []job.TrackedError) {
	slices.SortStableFunc(errors, func(a, b job.TrackedError) int {
		return cmp.Or(b.Level.Severity()-a.Level.Severity(), novelty(b)-novelty(a), job.WorstFirst(a, b))
	})
}

func novelty(sentryError job.TrackedError) int {
	if sentryError.New || sentryError.Rising {
		return 1
	}
	return 0
}
