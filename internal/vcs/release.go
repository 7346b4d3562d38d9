package vcs

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autofixd/internal/remote"
)

var commitName = regexp.MustCompile(`^[0-9a-fA-F]{7,40}$`)

// Resolve returns the commit of the first name that is one of the remote's tags,
// or the hash or short hash of a fetched commit, and else "". A branch's name
// does not count, since the branch has moved on.
func (m *Mirror) Resolve(ctx context.Context, names []string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(names) == 0 {
		return "", nil
	}
	return remote.Retry(ctx, m.retry, func() (string, error) {
		found, err := m.origin.list(ctx)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			if tagged, ok := found.tags[strings.TrimPrefix(name, "refs/tags/")]; ok {
				return tagged.String(), m.fetchOffered(ctx, tagged, found)
			}
			if commit, err := m.expand(name); commit != "" || err != nil {
				return commit, err
			}
		}
		return "", nil
	})
}

// expand returns the one fetched commit whose hash starts with name, or "".
func (m *Mirror) expand(name string) (string, error) {
	if !commitName.MatchString(name) {
		return "", nil
	}
	name = strings.ToLower(name)
	padded := plumbing.NewHash(name[:len(name)/2*2])
	hashes, err := m.fetched.HashesWithPrefix(padded[:len(name)/2])
	commit := ""
	for _, hash := range hashes {
		if _, err := object.GetCommit(m.fetched, hash); err != nil || !strings.HasPrefix(hash.String(), name) {
			continue
		}
		if commit != "" && commit != hash.String() {
			return "", nil
		}
		commit = hash.String()
	}
	return commit, DiskProblem(err)
}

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
