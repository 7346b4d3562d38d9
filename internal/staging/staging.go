// Package staging works out what the staging branch should hold: the base's
// tip plus the Ready fixes that can be laid on it without a merge.
package staging

import (
	"context"
	"errors"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// Fix is a Ready fix: one commit on an earlier commit of the base. The commit
// is fetched from Branch if the mirror lacks it.
type Fix struct{ Branch, Commit string }

// Plan is the staging branch's next state.
type Plan struct {
	// Commit is what the branch should become; empty when there is nothing to push.
	Commit string
	// Included are on the branch once Commit, if any, is pushed.
	Included []Fix
	LeftOut  []LeftOut
	// Foreign means that the branch holds commits that are not ours. Nothing
	// is then included or pushed.
	Foreign bool
}

// LeftOut is a fix that is not on the branch.
type LeftOut struct {
	Fix Fix
	// Why is a clause in plain text, such as "main has since changed cart.go".
	Why string
}

// Branch is a project's staging branch.
type Branch struct {
	Mirror                  *vcs.Mirror
	Name                    string
	AuthorName, AuthorEmail string
	SkipCI                  bool
}

// Plan takes fixes oldest first. It writes nothing to the remote.
func (b Branch) Plan(ctx context.Context, base job.Base, fixes []Fix, now time.Time) (Plan, error) {
	return Plan{}, errors.ErrUnsupported
}
