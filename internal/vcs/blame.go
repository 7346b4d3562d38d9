package vcs

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autofixd/internal/job"
	"autofixd/internal/text/linediff"
)

// farthestLook bounds the commits that one question about the past reads. go-git's own
// blame reads the whole history of every line.
const farthestLook = 5000

// LastChange returns the commit that last wrote a line of a file of tip. It is nil if that
// lies too far back, or where the mirror's history ends.
func (m *Mirror) LastChange(ctx context.Context, tip, path string, line int) (*job.PastCommit, error) {
	history := m.openForMany()
	defer history.close()
	commit, err := history.commit(tip)
	for read := 0; err == nil && read < farthestLook; read++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		var parent *object.Commit
		parent, line, err = history.parentWithLine(commit, path, line)
		if err == nil && parent == nil {
			return new(pastCommit(commit)), nil
		}
		commit = parent
	}
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, nil
	}
	return nil, err
}

// parentWithLine returns a parent that had the line already, if any had, and its number there.
func (s stores) parentWithLine(commit *object.Commit, path string, line int) (*object.Commit, int, error) {
	now := blobAt(commit, path)
	var parents []*object.Commit
	for _, hash := range commit.ParentHashes {
		parent, err := object.GetCommit(s[0], hash)
		if err != nil || blobAt(parent, path) == now {
			return parent, line, err
		}
		parents = append(parents, parent)
	}
	after, err := s.readBlob(path, now)
	if err != nil {
		return nil, 0, err
	}
	for _, parent := range parents {
		// A file that is new here has no earlier text.
		before, _ := s.readBlob(path, blobAt(parent, path))
		if earlier := linediff.Origin(string(before), string(after), line); earlier > 0 {
			return parent, earlier, nil
		}
	}
	return nil, 0, nil
}

// blobAt is zero where the commit has no such file.
func blobAt(commit *object.Commit, path string) plumbing.Hash {
	tree, err := commit.Tree()
	if err != nil {
		return plumbing.ZeroHash
	}
	found, err := tree.FindEntry(path)
	if err != nil {
		return plumbing.ZeroHash
	}
	return found.Hash
}

// Touching returns the commits that late has and early has not, and that change one of
// the paths, newest first. A merge counts as the commits that it brings.
func (m *Mirror) Touching(ctx context.Context, early, late string, paths []string) ([]job.PastCommit, error) {
	history := m.openForMany()
	defer history.close()
	older := map[plumbing.Hash]bool{}
	err := history.walk(ctx, early, nil, func(commit *object.Commit) bool {
		older[commit.Hash] = true
		return true
	})
	if err != nil {
		return nil, err
	}
	var found []job.PastCommit
	err = history.walk(ctx, late, older, func(commit *object.Commit) bool {
		parent, err := commit.Parent(0)
		if err == nil && commit.NumParents() == 1 {
			past := pastCommit(commit)
			past.Paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
				return blobAt(commit, path) == blobAt(parent, path)
			})
			if len(past.Paths) > 0 {
				found = append(found, past)
			}
		}
		return true
	})
	return found, err
}

// walk visits a history, newest first and without the commits in skip, while visit returns true.
func (s stores) walk(
	ctx context.Context, tip string, skip map[plumbing.Hash]bool, visit func(*object.Commit) bool,
) error {
	start, err := s.commit(tip)
	if err != nil {
		return err
	}
	history := object.NewCommitIterCTime(start, skip, nil)
	for range farthestLook {
		// History also ends where the mirror lacks a commit.
		commit, end := history.Next()
		if end != nil || ctx.Err() != nil || !visit(commit) {
			break
		}
	}
	return context.Cause(ctx)
}

// Before returns the nearest commit behind one that a tag with a digit names, and else "".
func (r *Releases) Before(ctx context.Context, commit string) (tagged string, _ error) {
	releases := map[plumbing.Hash]bool{}
	for name, hash := range r.offered.tags {
		releases[hash] = releases[hash] || strings.ContainsAny(name, "0123456789")
	}
	history := r.mirror.openForMany()
	defer history.close()
	err := history.walk(ctx, commit, nil, func(earlier *object.Commit) bool {
		if releases[earlier.Hash] && earlier.Hash.String() != commit {
			tagged = earlier.Hash.String()
		}
		return tagged == ""
	})
	return tagged, err
}

func pastCommit(commit *object.Commit) job.PastCommit {
	subject, _, _ := strings.Cut(strings.TrimSpace(commit.Message), "\n")
	return job.PastCommit{Hash: commit.Hash.String(), Subject: subject, Time: commit.Committer.When.UTC()}
}
