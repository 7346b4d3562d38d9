package job

// ReviewScope says how far a review goes.
type ReviewScope struct {
	// Sound means that the change is finished and passes its checks, so that trying to break it is worth the cost.
	Sound bool
	// Earlier is the objection whose test an earlier version of the change failed.
	Earlier *Objection
}

// Objection is a reviewer's test, which should fail on a change. It never becomes part of one.
type Objection struct {
	// Path is relative to the repository's root.
	Path, Content string
	// Why is the reviewer's reason.
	Why string
}
