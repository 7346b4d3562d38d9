package vcs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autofixd/internal/system/remote"
)

// StoredCommit is a commit in the mirror.
type StoredCommit struct {
	Tree, Message string
	Parents       []string
	// Author is a name, and Time when it was committed.
	Author string
	Time   time.Time
}

// Find returns a commit, after fetching branch if the mirror lacks it. It
// returns nil if the branch is gone or does not hold the commit either.
func (m *Mirror) Find(ctx context.Context, commit, branch string) (*StoredCommit, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.holds(commit) {
		_, err := remote.Retry(ctx, m.retry, func() (struct{}, error) { return struct{}{}, m.fetchAside(ctx, branch) })
		if err != nil {
			return nil, err
		}
		if !m.holds(commit) {
			return nil, nil
		}
	}
	found, err := m.objects().commit(commit)
	if err != nil {
		return nil, err
	}
	stored := &StoredCommit{
		Tree: found.TreeHash.String(), Message: found.Message, Author: found.Author.Name, Time: found.Committer.When,
	}
	for _, parent := range found.ParentHashes {
		stored.Parents = append(stored.Parents, parent.String())
	}
	return stored, nil
}

// holds reads a commit that was made here in full, since a crash may have cut
// one of its objects short.
func (m *Mirror) holds(commit string) bool {
	if m.fetched.HasEncodedObject(parseHash(commit)) == nil {
		return true
	}
	_, err := m.unpublished(commit)
	return err == nil
}

// fetchAside downloads a branch, if it exists. The next Fetch still starts from the base.
func (m *Mirror) fetchAside(ctx context.Context, branch string) error {
	found, err := m.origin.list(ctx)
	tip, exists := found.branches[branch]
	if err != nil || !exists {
		return err
	}
	return m.fetchOffered(ctx, tip, found)
}

// fetchOffered downloads a commit that the remote offers, unless the mirror has it.
func (m *Mirror) fetchOffered(ctx context.Context, tip plumbing.Hash, found listing) error {
	return m.download(ctx, m.origin, []plumbing.Hash{tip}, m.haves(), found.shallow)
}

// InHistory reports whether commit is tip or one of its ancestors.
func (m *Mirror) InHistory(commit, tip string) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.objects().leadsTo(parseHash(commit), parseHash(tip))
}

// leadsTo walks back from both commits, the newest first, and gives up once all
// that is left lies behind early. So it reads little of a long history, and a
// wrong date costs only time. History ends where the mirror lacks a commit.
func (s stores) leadsTo(early, late plumbing.Hash) (bool, error) {
	var queue []*object.Commit
	// behind has every commit seen, and is true for early and its known ancestors.
	behind := map[plumbing.Hash]bool{}
	visit := func(hash plumbing.Hash, isBehind bool) error {
		if was, seen := behind[hash]; was || seen && !isBehind {
			return nil
		}
		behind[hash] = isBehind
		commit, err := s.commit(hash.String())
		if err == nil {
			queue = append(queue, commit)
		} else if !errors.Is(err, plumbing.ErrObjectNotFound) {
			return err
		}
		return nil
	}
	if err := visit(early, true); err != nil || len(queue) == 0 || early == late {
		return len(queue) > 0, err
	}
	if err := visit(late, false); err != nil {
		return false, err
	}
	for slices.ContainsFunc(queue, func(c *object.Commit) bool { return !behind[c.Hash] }) {
		slices.SortStableFunc(queue, func(a, b *object.Commit) int {
			return b.Committer.When.Compare(a.Committer.When)
		})
		commit := queue[0]
		queue = queue[1:]
		for _, parent := range commit.ParentHashes {
			if parent == early {
				return true, nil
			}
			if err := visit(parent, behind[commit.Hash]); err != nil {
				return false, err
			}
		}
	}
	return false, nil
}

// Message returns a commit's message.
func (m *Mirror) Message(commit string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	found, err := m.objects().commit(commit)
	if err != nil {
		return "", err
	}
	return found.Message, nil
}
