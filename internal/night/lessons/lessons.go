// Package lessons learns from what reviewers said and did to a project's merge requests. It calls
// no model: a lesson is a person's own words, or their own commit, so the forge can give it again.
package lessons

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

const (
	// lessonLimit is in characters, and perRequest bounds the lessons of one merge request.
	lessonLimit, perRequest = 400, 4
	// studiedAtOnce is how many ended merge requests a run reads, and so how far back a lost data folder is made good.
	studiedAtOnce = 20
	// afterthought is how long an ended merge request is read again, since people often say why afterwards.
	afterthought = 3 * 24 * time.Hour
	mostCommits  = 20
)

// Forge gives only the comments of people who may push.
type Forge interface {
	Details(ctx context.Context, number int) (forge.Details, error)
}

// Repo is the project's repository.
type Repo interface {
	Base(ctx context.Context) (job.Base, error)
}

// Git is the mirror.
type Git interface {
	Find(ctx context.Context, commit, branch string) (*vcs.StoredCommit, error)
	Change(base, commit string) (job.Change, error)
}

// Student works for one project in one run. No trouble of its own fails the run.
type Student struct {
	Ledger   *ledger.Ledger
	Forge    Forge
	Repo     Repo
	Git      Git
	Scrubber *redact.Scrubber
	Now      func() time.Time
}

// StudyEnded reads the merge requests that have lately been merged or declined.
func (s Student) StudyEnded(ctx context.Context) {
	ended := slices.DeleteFunc(s.Ledger.OwnMergeRequests(), func(request forge.MergeRequest) bool {
		return request.State == forge.Opened || request.Withdrawn()
	})
	slices.Reverse(ended)
	read := 0
	for age, request := range ended {
		studied := s.Ledger.Resolution(request.URL).Studied
		counts := age < studiedAtOnce || s.Ledger.FirstCase(request.Branch) != nil
		if !counts || read == studiedAtOnce || !studied.IsZero() && s.Now().Sub(studied) > afterthought {
			continue
		}
		read++
		details, err := s.Forge.Details(ctx, request.Number)
		if err == nil && request.State == forge.Merged {
			_, err = s.Repo.Base(ctx)
		}
		if err == nil {
			err = s.Study(ctx, details)
		}
		if err != nil {
			progress.Recordf(ctx, progress.Warning, "cannot learn from %s: %v", request.URL, err)
			return
		}
	}
}

// Study records what a merge request teaches as it stands.
func (s Student) Study(ctx context.Context, request forge.Details) error {
	commits, err := s.fromCommits(ctx, request)
	if err != nil {
		return err
	}
	known := s.Ledger.Resolution(request.URL)
	now := known
	now.URL, now.Title, now.Number = request.URL, s.quote(request.Title), request.Number
	// A squash or a deleted branch takes away commits that an earlier run has seen.
	if commits == nil {
		commits = slices.DeleteFunc(slices.Clone(known.Lessons), func(old job.Lesson) bool {
			return !strings.HasPrefix(old.Text, commitLead)
		})
	}
	now.Lessons = append(commits, s.fromComments(request)...)
	now.Lessons = now.Lessons[max(len(now.Lessons)-perRequest, 0):]
	if request.State != forge.Opened && now.Studied.IsZero() {
		now.Studied, now.Changed = s.Now(), s.changed(ctx, request)
	}
	if now.Studied.Equal(known.Studied) && slices.Equal(now.Lessons, known.Lessons) {
		return nil
	}
	return s.Ledger.SaveResolution(ctx, now)
}

// fromComments leaves out internal notes, since a model that has read one may repeat it in any post.
func (s Student) fromComments(request forge.Details) (found []job.Lesson) {
	for _, comment := range request.Comments {
		if comment.Ours || comment.Internal || comment.AsksNothing() {
			continue
		}
		lead := "A reviewer wrote: "
		if comment.File != "" {
			lead = "A reviewer wrote on " + comment.File + ": "
		}
		found = append(found, s.lesson(request, comment.ID, lead+comment.Body))
	}
	return found
}

const commitLead = "A reviewer committed "

var changedLine = regexp.MustCompile(`(?m)^[-+](?:[^-+\n].*|[-+][^-+\n].*)$`)

// fromCommits reads those that people have put on top of the fix, oldest first.
func (s Student) fromCommits(ctx context.Context, request forge.Details) (found []job.Lesson, _ error) {
	hash := request.Head
	for read := 0; hash != "" && read < mostCommits; read++ {
		commit, err := s.Git.Find(ctx, hash, request.Branch)
		if commit == nil || len(commit.Parents) == 0 {
			return nil, err
		}
		if madeOn, _ := marker.ReadRevision(commit.Message); madeOn == "" && marker.IsOurs(commit.Message) {
			slices.Reverse(found)
			return found, nil
		}
		if len(commit.Parents) == 1 && !marker.IsOurs(commit.Message) {
			// A change that is too large to read still has its subject.
			change, _ := s.Git.Change(commit.Parents[0], hash)
			subject, _, _ := strings.Cut(commit.Message, "\n")
			lines := strings.Join(changedLine.FindAllString(string(change.Patch), lessonLimit), " ")
			text := fmt.Sprintf("%s%q to %s: %s", commitLead, subject, clip.List(change.Paths(), 3), lines)
			found = append(found, s.lesson(request, text, text))
		}
		hash = commit.Parents[0]
	}
	return nil, nil
}

func (s Student) lesson(request forge.Details, source, text string) job.Lesson {
	return job.Lesson{ID: fmt.Sprintf("%.4x", sha256.Sum256([]byte(request.URL+" "+source))), Text: s.quote(text)}
}

func (s Student) quote(text string) string {
	return clip.Line(s.Scrubber.Middle(text, 8*lessonLimit), lessonLimit)
}

// changed reports whether what was merged is other than what was first proposed. A rebase is no change.
func (s Student) changed(ctx context.Context, request forge.Details) bool {
	first := s.Ledger.FirstCase(request.Branch)
	switch {
	case first == nil || request.Head == first.Commit:
		return false
	case request.Head == "":
		return len(marker.Revision.Keys(request.Said())) > 0
	}
	for _, hash := range []string{request.MergeCommit, request.Head} {
		commit, _ := s.Git.Find(ctx, hash, request.Branch)
		if commit == nil || len(commit.Parents) == 0 {
			continue
		}
		merged, err := s.Git.Change(commit.Parents[0], hash)
		return err != nil || !slices.EqualFunc(merged.Files, first.Fix.Change.Files, func(a, b job.FileChange) bool {
			return a.Path == b.Path && (a.After == b.After ||
				a.Before != b.Before && a.LinesAdded == b.LinesAdded && a.LinesRemoved == b.LinesRemoved)
		})
	}
	return true
}
