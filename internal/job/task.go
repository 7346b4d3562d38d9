// Package job holds the plain values that the steps of a run pass to each
// other. It imports nothing else of autofixd, so no step needs another.
package job

// Task is one thing to fix, and the commit to fix it on.
type Task struct {
	// Name labels the task in branches, files and logs: a Sentry short id.
	Name string `json:"name,omitzero"`
	// Error is the Sentry error to fix.
	Error Error `json:"error,omitzero"`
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
}

// Base is the branch that merge requests target, and its tip when it was read.
type Base struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// Commands are a project's own shell commands. Any may be empty.
type Commands struct {
	// Dir is where they run, relative to the repository's root.
	Dir   string
	Setup string
	Build string
	Lint  string
	Test  string
}

// Service is a server that the tests need, run on the sandbox's loopback.
type Service struct {
	Name string
	// Run stays in the foreground. Ready exits 0 once the service answers.
	Run, Ready string
}

// Ending is how a fixer's reply to one prompt ended.
type Ending struct {
	// Account is the fixer's last message: its own story, never evidence.
	Account string `json:"account,omitzero"`
	// Limit is set when something stopped the fixer before it had finished.
	Limit *Reason `json:"limit,omitzero"`
	// Turns counts the model's turns in the whole conversation so far.
	Turns int `json:"turns,omitzero"`
}
