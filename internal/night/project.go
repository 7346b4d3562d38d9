package night

import (
	"context"
	"time"

	"autofixd/internal/attempt"
	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/night/background"
	"autofixd/internal/night/confirm"
	"autofixd/internal/night/intake"
	"autofixd/internal/night/publish"
	"autofixd/internal/source/frames"
	"autofixd/internal/summarize"
	"autofixd/internal/triage"
	"autofixd/internal/vcs"
)

// Project is one project's steps, wired and ready.
type Project struct {
	Name string
	// Repo is the repository's address, which several projects may share.
	Repo string
	// Unusable is why the project could not be wired, such as a missing token.
	// It is reported, and the other projects go on.
	Unusable error
	Limits   Limits
	// ConfirmAfter is how long a fixed error must stay away to count as gone.
	ConfirmAfter time.Duration

	Tracker Tracker
	Mapping frames.Mapping
	// LinkFromTracker links each merge request from its errors.
	LinkFromTracker bool
	Signals         triage.Signals
	Triage          triage.Triage

	// OpenMirror is called under the lock, since the work folder may be deleted between runs.
	OpenMirror func() (*vcs.Mirror, error)
	// Base is the branch to fix, or empty for the remote's HEAD.
	Base string
	// Prepare runs setup and the checks on a base commit, and returns the steps
	// of an attempt on it.
	Prepare func(ctx context.Context, mirror *vcs.Mirror, base job.Base) (attempt.Attempt, error)
	// Model names the model that fixes.
	Model string

	Describer summarize.Describer
	Writer    summarize.Writer
	Forge     forge.Followed
	// Manners lack their Git, and the author's address where that is to be the token's.
	Manners                publish.Manners
	NoIssues, SkipAssigned bool
	Staging                Staging
}

// Tracker is all that the steps ask of the place where errors come from.
type Tracker interface {
	intake.Tracker
	background.Tracker
	confirm.Tracker
	publish.Tracker
}

// Staging is the branch for the open Ready fixes, if there is one, and where it is served.
type Staging struct{ Branch, URL string }

// Limits are those of a project's limits that the order of a run enforces.
type Limits struct {
	FixesPerRun       int
	OpenMergeRequests int
	USDPerFix         job.Money
}
