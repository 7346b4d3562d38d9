// Package job holds the plain values that the steps of a run pass to each
// other. It imports nothing else of autofixd, so no step needs another.
package job

// Task is one thing to fix, and the commit to fix it on.
type Task struct {
	// Name labels the task in branches, files and logs: a Sentry short id.
	Name string `json:"name,omitzero"`
	// Error is the Sentry error to fix.
	Error TrackedError `json:"error,omitzero"`
	// Sites are the error's frames in the repository, the failing one first.
	Sites []Site `json:"sites,omitzero"`
	// Base is what the change is compared with and checked against.
	Base Base `json:"base,omitzero"`
	// Parent is the commit that the change is committed on. It is the base's
	// commit unless the task revises an earlier fix.
	Parent string `json:"parent,omitzero"`
	// Branch is where the change will be pushed.
	Branch string `json:"branch,omitzero"`
	// Revision is set if the task goes on from an open merge request.
	Revision *Revision `json:"revision,omitzero"`
	// Earlier is set if the error came back after a fix.
	Earlier *EarlierFix `json:"earlier,omitzero"`
	// Suspect is set if one commit is the likely start of the error.
	Suspect *Suspect `json:"suspect,omitzero"`
	// Grouped are the errors that triage takes to have the same cause. The case stores them.
	Grouped    []TrackedError `json:"-"`
	Background Background     `json:"-"`
	// Lessons are what reviewers made of earlier fixes, and Changelog is where a fix's entry goes, if it has one.
	Lessons   []string `json:"-"`
	Changelog string   `json:"-"`
}

// Base is the branch that merge requests target, and its tip when it was read.
type Base struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}
