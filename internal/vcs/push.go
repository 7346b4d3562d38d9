package vcs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

// ErrBranchTaken means that the remote has the branch at another commit.
var ErrBranchTaken = errors.New("the branch is taken")

func (m *Mirror) listRemote(ctx context.Context) (listing, error) {
	return remote.Retry(ctx, m.retry, func() (listing, error) { return m.origin.list(ctx) })
}

// Branches returns the remote's branches and their commits.
func (m *Mirror) Branches(ctx context.Context) (map[string]string, error) {
	found, err := m.listRemote(ctx)
	if err != nil {
		return nil, err
	}
	branches := map[string]string{}
	for name, commit := range found.branches {
		branches[name] = commit.String()
	}
	return branches, nil
}

// StagingTip returns the commit of a branch on the remote, or nothing if it does
// not exist. Like Push, it refuses the default branch.
func (m *Mirror) StagingTip(ctx context.Context, branch string) (string, error) {
	found, err := m.listRemote(ctx)
	if err == nil {
		err = m.checkNotDefault(branch, found)
	}
	if tip, exists := found.branches[branch]; exists && err == nil {
		return tip.String(), nil
	}
	return "", err
}

// Push creates a branch under the prefix at commit. The staging branch it also moves, but
// only forward. A branch that is already at commit is a success, and one that
// cannot be brought there is ErrBranchTaken.
func (m *Mirror) Push(ctx context.Context, commit, branch string) error {
	return m.push(ctx, commit, branch, false)
}

// PushRevision moves a branch that autofixd made to a commit that was made on its tip, and creates none.
func (m *Mirror) PushRevision(ctx context.Context, commit, branch string) error {
	return m.push(ctx, commit, branch, true)
}

// push is the only way that autofixd writes to a repository.
func (m *Mirror) push(ctx context.Context, commit, branch string, revises bool) error {
	// A revision may be for a branch under an earlier prefix. checkOwner sees whose it is.
	known := m.prefix.Starts(branch) || branch == m.staging || revises
	if !known || !validBranch(branch) || branch == detachedHead {
		return &job.Problem{
			Cause:  fmt.Sprintf("refusing to push to %q", branch),
			Remedy: "autofixd pushes only to valid branch names: those under branch_prefix, and the staging branch."}
	}
	m.mu.Lock()
	objects, err := m.unpublished(commit)
	m.mu.Unlock()
	if err != nil {
		return err
	}
	hash := parseHash(commit)
	_, err = remote.Retry(ctx, m.retry, func() (struct{}, error) {
		from, err := m.look(ctx, branch)
		if err != nil || from == hash {
			return struct{}{}, err
		}
		if err := m.checkMove(branch, from, commit, revises); err != nil {
			return struct{}{}, err
		}
		if err := m.checkOwner(branch, from, commit, revises); err != nil {
			return struct{}{}, err
		}
		if err := m.uploadLFS(ctx, commit, objects); err != nil {
			return struct{}{}, err
		}
		failure := m.origin.move(ctx, branch, from, hash, objects)
		if failure == nil {
			return struct{}{}, nil
		}
		// The push may have taken effect all the same, or have lost a race.
		switch now, err := m.look(ctx, branch); {
		case errors.Is(err, ErrBranchTaken):
			return struct{}{}, err
		case err != nil || now == from:
			return struct{}{}, failure
		case now != hash:
			return struct{}{}, m.taken(branch)
		}
		return struct{}{}, nil
	})
	return err
}

// look returns where branch is on the remote: zero if it is yet to be created.
func (m *Mirror) look(ctx context.Context, branch string) (plumbing.Hash, error) {
	found, err := m.origin.list(ctx)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	for name := range found.branches {
		switch {
		case strings.HasPrefix(name, branch+"/") && branch != m.staging:
			return plumbing.ZeroHash, m.taken(name)
		case strings.HasPrefix(name, branch+"/") || strings.HasPrefix(branch, name+"/"):
			return plumbing.ZeroHash, &job.Problem{Kind: job.Refused,
				Cause: fmt.Sprintf("%s has a branch named %s, and git cannot have %s beside it", m.origin.address(),
					name, branch),
				Remedy: "Rename that branch."}
		}
	}
	return found.branches[branch], m.checkNotDefault(branch, found)
}

// checkNotDefault ignores case, as the remote's file system may.
func (m *Mirror) checkNotDefault(branch string, found listing) error {
	if !strings.EqualFold(branch, found.head) {
		return nil
	}
	return &job.Problem{Kind: job.Misconfigured,
		Cause:  fmt.Sprintf("refusing to push to %s, the default branch of %s", branch, m.origin.address()),
		Remedy: "Give staging a branch of its own in the config."}
}

// checkMove allows a new branch, a revision, and a fast-forward of the staging branch.
// A revision or a merge was made for the tip that is its first parent; on any other it would
// bring back commits that someone has taken off the branch.
func (m *Mirror) checkMove(branch string, from plumbing.Hash, to string, revises bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	commit, err := m.objects().commit(to)
	if err != nil {
		return err
	}
	allowed := from.IsZero()
	switch {
	case branch != m.staging && revises:
		allowed = commit.NumParents() > 0 && from == commit.ParentHashes[0]
	case branch != m.staging:
	case commit.NumParents() > 1:
		allowed = from == commit.ParentHashes[0]
	case !allowed:
		allowed, err = m.objects().leadsTo(from, commit.Hash)
	}
	if allowed || err != nil {
		return err
	}
	return m.taken(branch)
}

// checkOwner refuses a revision of a branch that autofixd did not make.
func (m *Mirror) checkOwner(branch string, tip plumbing.Hash, revision string, revises bool) error {
	if !revises || DefaultPrefix.Starts(branch) {
		return nil
	}
	message, err := m.Message(revision)
	if err != nil {
		return err
	}
	if base, _ := marker.ReadRevision(message); base != "" {
		if own, err := m.Divergence(tip.String(), base); err != nil || own.MadeByUs(branch) {
			return err
		}
	}
	return &job.Problem{
		Cause: fmt.Sprintf("refusing to push to %q, which autofixd did not make", branch), Remedy: "Revise it by hand."}
}

func (m *Mirror) taken(branch string) error {
	if branch == m.staging {
		return &job.Problem{Err: ErrBranchTaken,
			Cause:  fmt.Sprintf("someone has just changed the branch %s on %s", branch, m.origin.address()),
			Remedy: "It is left as it is. The next run looks at it again."}
	}
	return &job.Problem{Err: ErrBranchTaken,
		Cause:  fmt.Sprintf("%s already has the branch %s, with other commits", m.origin.address(), branch),
		Remedy: "It is left as it is. Delete it if nobody needs it."}
}

// unpublished returns the objects of the commits made here that lead to hash,
// each after those that it refers to. Fetched commits are never sent: if the
// remote has dropped one, that may have been on purpose. Nor is a merge's first
// parent, which is the branch's old tip. The caller holds the lock.
func (m *Mirror) unpublished(hash string) ([]plumbing.EncodedObject, error) {
	commit, err := m.objects().commit(hash)
	if err != nil {
		return nil, err
	}
	var objects []plumbing.EncodedObject
	for commit.NumParents() > 0 {
		parent, err := m.objects().commit(commit.ParentHashes[commit.NumParents()-1].String())
		if err != nil {
			return nil, err
		}
		added, err := m.addedObjects(parent.TreeHash, commit.TreeHash)
		if err != nil {
			return nil, err
		}
		own, err := m.objects().load(commit.Hash)
		if err != nil {
			return nil, err
		}
		objects = append(append(added, own), objects...)
		if m.fetched.HasEncodedObject(parent.Hash) == nil {
			break
		}
		commit = parent
	}
	return objects, nil
}
