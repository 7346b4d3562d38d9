package vcs

import (
	"context"
	"errors"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Search returns the commits in tip's history that were written after a time and
// whose message matches, newest first. It finds what a rebase or a cherry-pick
// has given another hash.
func (m *Mirror) Search(tip string, after time.Time, matches func(message string) bool) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	start, err := m.objects().commit(tip)
	if err != nil {
		return nil, err
	}
	var found []string
	for history := object.NewCommitIterCTime(start, nil, nil); ; {
		commit, err := history.Next()
		// History also ends where the mirror lacks a commit.
		if err != nil || commit.Committer.When.Before(after) {
			return found, nil //nolint:nilerr // see above
		}
		if commit.Author.When.After(after) && matches(commit.Message) {
			found = append(found, commit.Hash.String())
		}
	}
}

// Introduced returns, for a reader, what a fetched commit changed on its branch,
// together with the commits just before it whose messages match.
func (m *Mirror) Introduced(ctx context.Context, commit string, matches func(message string) bool) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	last, err := m.objects().commit(commit)
	if err != nil {
		return "", err
	}
	before, err := last.Parent(0)
	for err == nil && last.NumParents() == 1 && before.NumParents() == 1 && matches(before.Message) {
		before, err = before.Parent(0)
	}
	if errors.Is(err, object.ErrParentNotFound) || errors.Is(err, plumbing.ErrObjectNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	patch, err := before.PatchContext(ctx, last)
	if err != nil {
		return "", err
	}
	return patch.String(), nil
}
