// Package ledger is what is known of a project's errors: what the forge has for
// each, how far its case has come, and how often it was tried. The forge is the
// record; the data folder adds what never reached it, and what a person has deleted there.
//
// It is the only writer of that state. A dry run gives it Discard, and so nothing
// that a dry run does can count later.
package ledger

import (
	"context"
	"slices"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/state"
)

// Reader is what the ledger reads of the data folder.
type Reader interface {
	Authors(ctx context.Context, project string) ([]string, error)
	Cases(ctx context.Context, project string) ([]*job.Case, error)
	Revisions(ctx context.Context, project string) ([]*job.Case, error)
	Objects(ctx context.Context, caseID string) ([]byte, error)
	Resolutions(ctx context.Context, project string) (map[string]job.Resolution, error)
	Checkpoint(ctx context.Context, mark state.Checkpoint) (time.Time, error)
	Killed(ctx context.Context) ([]int64, error)
	OpenTries() ([]string, error)
}

// Writer is all that it writes there.
type Writer interface {
	AddAuthor(ctx context.Context, project, author string) error
	SaveCase(ctx context.Context, c *job.Case, objects []byte) error
	SaveResolution(ctx context.Context, project string, resolution job.Resolution) error
	SaveWaiting(ctx context.Context, project string, open []job.Waiting) error
	SetCheckpoint(ctx context.Context, mark state.Checkpoint, to time.Time) error
	OpenTry(caseID string) error
	CloseTry(caseID string) error
}

// Discard is the Writer of a dry run.
type Discard struct{}

func (Discard) AddAuthor(context.Context, string, string) error                  { return nil }
func (Discard) SaveCase(context.Context, *job.Case, []byte) error                { return nil }
func (Discard) SaveResolution(context.Context, string, job.Resolution) error     { return nil }
func (Discard) SetCheckpoint(context.Context, state.Checkpoint, time.Time) error { return nil }
func (Discard) SaveWaiting(context.Context, string, []job.Waiting) error         { return nil }
func (Discard) OpenTry(string) error                                             { return nil }
func (Discard) CloseTry(string) error                                            { return nil }

// Forge lists what autofixd has opened.
type Forge interface {
	ListOwn(ctx context.Context, formerAuthors []string) (forge.Record, error)
}

// Settings say whose ledger it is.
type Settings struct {
	Project string
	// Model names the model that fixes.
	Model string
	Run   int64
	// USDPerFix of zero is no limit.
	USDPerFix job.Money
	Now       func() time.Time
}

// Ledger is one project's, for one run. It is not safe for concurrent use.
type Ledger struct {
	settings Settings
	reader   Reader
	writer   Writer

	record forge.Record
	// issues and mergeRequests hold the newest for each key.
	issues        map[marker.Key]forge.Issue
	mergeRequests map[marker.Key]forge.MergeRequest
	// cases and revisions are those of earlier runs, oldest first.
	cases, revisions []*job.Case
	casesByKey       map[marker.Key][]*job.Case
	// resolutions are by merge request address.
	resolutions map[string]job.Resolution
	killedRuns  []int64
	// trying holds the cases whose try has begun and not ended.
	trying map[string]bool
}

// Open reads the forge and the data folder. That also proves the forge's token before any money is spent.
func Open(ctx context.Context, settings Settings, reader Reader, writer Writer, from Forge) (*Ledger, error) {
	l := &Ledger{
		settings: settings, reader: reader, writer: writer, trying: map[string]bool{},
		issues: map[marker.Key]forge.Issue{}, mergeRequests: map[marker.Key]forge.MergeRequest{},
		casesByKey: map[marker.Key][]*job.Case{},
	}
	if err := l.readForge(ctx, from); err != nil {
		return nil, err
	}
	if err := l.readSaved(ctx); err != nil {
		return nil, err
	}
	if err := l.countKilledTries(ctx); err != nil {
		return nil, err
	}
	return l, l.RecordForge(ctx)
}

func (l *Ledger) readForge(ctx context.Context, from Forge) error {
	authors, err := l.reader.Authors(ctx, l.settings.Project)
	if err != nil {
		return err
	}
	record, err := from.ListOwn(ctx, authors)
	if err != nil {
		return err
	}
	l.record = record
	l.record.Issues, l.record.MergeRequests = nil, nil
	for _, issue := range record.Issues {
		l.AddIssue(issue)
	}
	for _, request := range record.MergeRequests {
		l.AddMergeRequest(request)
	}
	return l.writer.AddAuthor(ctx, l.settings.Project, record.Author)
}

func (l *Ledger) readSaved(ctx context.Context) (err error) {
	project := l.settings.Project
	if l.cases, err = l.reader.Cases(ctx, project); err != nil {
		return err
	}
	for _, c := range l.cases {
		for _, covered := range c.Errors() {
			l.casesByKey[covered.Key] = append(l.casesByKey[covered.Key], c)
		}
	}
	if l.revisions, err = l.reader.Revisions(ctx, project); err != nil {
		return err
	}
	if l.resolutions, err = l.reader.Resolutions(ctx, project); err != nil {
		return err
	}
	l.killedRuns, err = l.reader.Killed(ctx)
	return err
}

// Unfinished returns the cases that an earlier run paid for and did not publish.
func (l *Ledger) Unfinished() []*job.Case {
	return where(l.cases, func(c *job.Case) bool { return c.Phase.Resumable() })
}

// Revisions returns the saved revisions of a merge request, oldest first.
func (l *Ledger) Revisions(mergeRequest int) []*job.Case {
	return where(l.revisions, func(c *job.Case) bool { return c.Task.Revision.MergeRequest == mergeRequest })
}

// FirstCase returns the case that pushed a branch, or nil if the data folder was lost.
func (l *Ledger) FirstCase(branch string) *job.Case {
	for _, c := range slices.Backward(l.cases) {
		if c.Task.Branch == branch && c.Commit != "" {
			return c
		}
	}
	return nil
}

// Objects returns the git objects of a case's saved fix.
func (l *Ledger) Objects(ctx context.Context, c *job.Case) ([]byte, error) {
	return l.reader.Objects(ctx, c.ID)
}

func where(cases []*job.Case, keep func(*job.Case) bool) []*job.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c *job.Case) bool { return !keep(c) })
}

// Age is how long ago a case began.
func (l *Ledger) Age(c *job.Case) time.Duration { return l.settings.Now().Sub(c.Opened) }
