package forge

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"autofixd/internal/forge/marker"
)

// LogLimit is how much of a job's log is kept, in bytes, from its end.
const LogLimit = 64 << 10

// Follower is a forge on which autofixd can look after its open merge requests.
// Every call comes after a ListOwn, and every write can be repeated.
type Follower interface {
	// Details reads a merge request as it is now. It is called for each open
	// one in each run, so it asks for little more than that and its comments.
	Details(ctx context.Context, number int) (Details, error)
	// Pipeline is the latest on a commit of the base, and zero if there is none.
	Pipeline(ctx context.Context, commit string) (Pipeline, error)
	// Log returns at most the last LogLimit bytes of a job's output. Where the
	// forge has none, as for another service's check, it returns what the check says.
	Log(ctx context.Context, failed FailedJob) (string, error)
	// Reply answers in a thread, unless one of our comments on the merge request
	// carries the token, or the thread is gone. Without a thread it adds a plain comment.
	Reply(ctx context.Context, reply NewReply) error
	// Amend replaces the body and sets Draft. The title's words and the labels stay.
	Amend(ctx context.Context, number int, body string, draft bool) error
	// Close replaces the body and closes the merge request, in one write. The branch stays.
	Close(ctx context.Context, number int, body string) error
}

// Followed is all that a night asks of a forge.
type Followed interface {
	Forge
	Follower
}

// Details is how a merge request stands.
type Details struct {
	MergeRequest
	// Base is the branch that it targets.
	Base, Body string
	// Head is the commit that Conflict and Pipeline are about. A forge that
	// knows of neither leaves it empty.
	Head     string
	Conflict bool
	// AutoMerge means that the forge will merge it once its checks pass. Gitea does not tell.
	AutoMerge bool
	// Pipeline is zero if Head has none yet.
	Pipeline Pipeline
	// Comments are ours and those of people who may write to the repository,
	// oldest first within a thread. Other bots' and the forge's own are left out.
	Comments []Comment
}

// Comment is a comment on a merge request, or on a line of its diff.
type Comment struct {
	// ID is unique in the merge request, and made of letters, digits and hyphens.
	ID string
	// Thread is what Reply needs to answer beside it, or empty where there are no threads.
	Thread string
	// URL is where to read it. It is needed only where there is no Thread.
	URL  string
	Body string
	File string
	Line int
	// Ours means that autofixd wrote it, under this account or an earlier one.
	Ours bool
	// Internal means that not all who can read the merge request can read the
	// comment. The same then holds for a reply in its thread.
	Internal bool
	Resolved bool
}

// Withdrawn reports whether autofixd itself closed the merge request, which is no decline.
func (m MergeRequest) Withdrawn() bool {
	return m.State == Closed && slices.Contains(m.Keys, marker.Withdrawn)
}

// Said lists the markers in our own comments.
func (s Details) Said() []marker.Key {
	var keys []marker.Key
	for _, comment := range s.Comments {
		if comment.Ours {
			keys = append(keys, marker.Keys(comment.Body)...)
		}
	}
	return keys
}

// Pipeline is the state of a commit's CI.
type Pipeline struct {
	Running bool
	// Failed leaves out the jobs that are allowed to fail. It may be empty while Running.
	Failed []FailedJob
	// NoJobFailed means that the pipeline is red though none of its own jobs is.
	NoJobFailed bool
}

// FailedJob is a job or a check that failed.
type FailedJob struct {
	// ID is for Log. Name is the same in each pipeline.
	ID, Name string
	// Infrastructure means that the forge blames something other than the job's script.
	Infrastructure bool
}

// NewReply is a comment to add to a merge request.
type NewReply struct {
	MergeRequest int
	Thread       string
	// Token tells this reply from all others. Its marker is added if Body lacks it.
	Token marker.Key
	Body  string
}

// DryFollower returns a follower that reads real, and leaves each write as a note in drafts.
func DryFollower(real Follower, drafts Forge) Follower {
	return &dryFollower{Follower: real, drafts: drafts}
}

type dryFollower struct {
	Follower
	drafts Forge
	edits  int
}

func (d *dryFollower) Reply(ctx context.Context, reply NewReply) error {
	return d.drafts.CommentWithLabel(ctx, LabelledComment{
		MergeRequest: reply.MergeRequest, Token: reply.Token, Body: reply.Body,
	})
}

func (d *dryFollower) Amend(ctx context.Context, number int, body string, draft bool) error {
	return d.edit(ctx, number, fmt.Sprintf("Draft would be %t", draft), body)
}

func (d *dryFollower) Close(ctx context.Context, number int, body string) error {
	return d.edit(ctx, number, "It would be closed", body)
}

func (d *dryFollower) edit(ctx context.Context, number int, what, body string) error {
	d.edits++
	return d.drafts.CommentWithLabel(ctx, LabelledComment{
		MergeRequest: number, Token: marker.Edit.Key(strconv.Itoa(d.edits)),
		Body: what + ", with this description:\n\n" + body,
	})
}
