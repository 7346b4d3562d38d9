// Package confirm finds out whether a merged fix has stopped its error, and says so on its issue.
package confirm

import (
	"context"
	"errors"
	"slices"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
	"autofixd/internal/summarize"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

const (
	// watchLimit is how much longer than confirm_after a merged fix is asked about.
	// After that, only its error's place in a night's list brings another look.
	watchLimit = 60 * 24 * time.Hour
	// troubleLimit is how many looks may fail before the rest wait for another run.
	troubleLimit = 3
)

// Tracker is where the errors come from.
type Tracker interface {
	Sightings(ctx context.Context, key marker.Key, after time.Time) ([]job.Sighting, error)
	Environment() string
}

// Forge has the issues.
type Forge interface {
	CommentKeys(ctx context.Context, issue int) ([]marker.Key, error)
	Comment(ctx context.Context, issue int, token marker.Key, body string) error
	Reopen(ctx context.Context, issue int) error
}

// Repo is the project's repository.
type Repo interface {
	Base(ctx context.Context) (job.Base, error)
}

// Git is the mirror.
type Git interface {
	Releases(ctx context.Context) (*vcs.Releases, error)
	InHistory(commit, tip string) (bool, error)
	Search(tip string, after time.Time, matches func(message string) bool) ([]string, error)
	Introduced(ctx context.Context, commit string, matches func(message string) bool) (string, error)
}

// Confirmer works for one project in one run. No trouble of its own fails the run.
type Confirmer struct {
	Ledger   *ledger.Ledger
	Tracker  Tracker
	Forge    Forge
	Follower Follower
	Repo     Repo
	Git      Git
	Writer   summarize.Writer
	Scrubber *redact.Scrubber
	// After is how long a fixed error must stay away to count as gone.
	After time.Duration
	Now   func() time.Time

	found    []job.Confirmation
	troubles []error
	looked   []string
	watched  []string
	// releases are read when first needed.
	releases *vcs.Releases
}

// mergedFix is a merged fix, with the errors that have had no later one.
type mergedFix struct {
	request    forge.MergeRequest
	issue      forge.Issue
	keys       []marker.Key
	resolution job.Resolution
}

// Run asks the tracker about the merged fixes that have no answer yet.
func (c *Confirmer) Run(ctx context.Context) {
	for _, request := range c.Ledger.OwnMergeRequests() {
		fix := c.merged(request)
		if fix == nil {
			continue
		}
		if c.Ledger.FindingUntold(fix.resolution) {
			c.trouble(ctx, c.tell(ctx, fix))
		}
		answered := fix.resolution.Has(job.Gone) || fix.resolution.Has(job.CameBack) || fix.resolution.Has(job.Deleted)
		if !answered && c.Now().Sub(fix.resolution.Merged) < c.After+watchLimit {
			c.look(ctx, fix)
		}
	}
}

// Listed looks again at a merged fix whose error a night has listed. That notices
// a return at any time, and costs nothing while the error is quiet.
func (c *Confirmer) Listed(ctx context.Context, listed job.TrackedError) {
	fix := c.lastFixOf(listed.Key)
	if fix == nil || !listed.LastSeen.After(fix.resolution.Merged) {
		return
	}
	_, known := fix.resolution.Recurrence(listed.Key)
	if !known && (fix.issue.Open || !fix.filed() || !fix.resolution.Has(job.CameBack)) {
		c.look(ctx, fix)
	}
}

// Results returns what was found, and the last thing that got in the way.
func (c *Confirmer) Results() ([]job.Confirmation, error) {
	if len(c.troubles) == 0 {
		return c.found, nil
	}
	return c.found, c.troubles[len(c.troubles)-1]
}

// Watched returns the addresses of the merged fixes of which it is too soon to tell.
func (c *Confirmer) Watched() []string { return c.watched }

func (c *Confirmer) lastFixOf(key marker.Key) *mergedFix {
	request, _ := c.Ledger.MergeRequest(key)
	return c.merged(request)
}

// merged returns nil unless the request is merged, and is some error's last.
func (c *Confirmer) merged(request forge.MergeRequest) *mergedFix {
	fix := &mergedFix{request: request, resolution: c.Ledger.Resolution(request.URL)}
	for _, key := range request.Keys {
		if last, _ := c.Ledger.MergeRequest(key); key.ErrorID() != "" && last.URL == request.URL {
			fix.keys = append(fix.keys, key)
		}
	}
	if request.State != forge.Merged || fix.resolution.Merged.IsZero() || len(fix.keys) == 0 {
		return nil
	}
	fix.issue, _ = c.Ledger.Issue(fix.keys[0])
	return fix
}

// look examines a merged fix once in a run, and none once trouble has piled up.
func (c *Confirmer) look(ctx context.Context, fix *mergedFix) {
	if len(c.troubles) >= troubleLimit || ctx.Err() != nil || slices.Contains(c.looked, fix.request.URL) {
		return
	}
	c.looked = append(c.looked, fix.request.URL)
	progress.Recordf(ctx, progress.Step, "Asking Sentry about the merged %s", fix.request.Branch)
	// Errors of a tracker that the project no longer uses cannot be asked about.
	if err := c.examine(ctx, fix); !errors.Is(err, source.ErrOtherProject) {
		c.trouble(ctx, err)
	}
}

func (c *Confirmer) trouble(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		c.troubles = append(c.troubles, err)
		progress.Recordf(ctx, progress.Warning, "cannot follow a merged fix: %v", err)
	}
}
