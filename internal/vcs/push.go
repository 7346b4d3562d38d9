package vcs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/job"
	"autofixd/internal/remote"
)

// ErrBranchTaken means that the remote has the branch at another commit.
var ErrBranchTaken = errors.New("the branch is taken")

// Branches returns the remote's autofix/* branches and their commits.
func (m *Mirror) Branches(ctx context.Context) (map[string]string, error) {
	found, err := remote.Retry(ctx, m.retry, func() (listing, error) { return m.origin.list(ctx) })
	if err != nil {
		return nil, err
	}
	branches := map[string]string{}
	for name, commit := range found.branches {
		if strings.HasPrefix(name, branchPrefix) {
			branches[name] = commit.String()
		}
	}
	return branches, nil
}

// Push creates an autofix/* branch at commit. It is the only way that autofixd
// writes to a repository, and it never moves a branch: one that is already at
// commit is a success, and one at any other commit is ErrBranchTaken.
func (m *Mirror) Push(ctx context.Context, commit, branch string) error {
	if !strings.HasPrefix(branch, branchPrefix) || !validBranch(branch) {
		return &job.Problem{
			Cause:  fmt.Sprintf("refusing to push to %q", branch),
			Remedy: "autofixd pushes only to valid branch names under " + branchPrefix + "."}
	}
	objects, err := m.unpublished(commit)
	if err != nil {
		return err
	}
	hash := parseHash(commit)
	_, err = remote.Retry(ctx, m.retry, func() (struct{}, error) {
		if absent, err := m.look(ctx, branch, hash); !absent {
			return struct{}{}, err
		}
		failure := m.origin.create(ctx, branch, hash, objects)
		if failure != nil {
			// The push may have taken effect all the same, or have lost a race.
			if absent, err := m.look(ctx, branch, hash); !absent && (err == nil || errors.Is(err, ErrBranchTaken)) {
				return struct{}{}, err
			}
		}
		return struct{}{}, failure
	})
	return err
}

// look reports whether branch is yet to be created. If not, the error is nil
// only when it is at commit.
func (m *Mirror) look(ctx context.Context, branch string, commit plumbing.Hash) (absent bool, err error) {
	found, err := m.origin.list(ctx)
	if err != nil {
		return false, err
	}
	for name, at := range found.branches {
		switch {
		case name == branch && at == commit:
			return false, nil
		case name == branch || strings.HasPrefix(name, branch+"/"):
			return false, &job.Problem{Err: ErrBranchTaken,
				Cause:  fmt.Sprintf("%s already has the branch %s, with other commits", m.origin.address(), name),
				Remedy: "It is left as it is. Delete it if nobody needs it."}
		case strings.HasPrefix(branch, name+"/"):
			return false, &job.Problem{Kind: job.Refused,
				Cause:  fmt.Sprintf("%s has a branch named %s, and git cannot have %s beside it", m.origin.address(), name, branch),
				Remedy: "Rename that branch."}
		}
	}
	return true, nil
}

// unpublished returns the objects of the commits made here that lead to hash,
// each after those that it refers to. Fetched commits are never sent: if the
// remote has dropped one, that may have been on purpose.
func (m *Mirror) unpublished(hash string) ([]plumbing.EncodedObject, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	commit, err := m.objects().commit(hash)
	if err != nil {
		return nil, err
	}
	var objects []plumbing.EncodedObject
	for commit.NumParents() > 0 {
		parent, err := m.objects().commit(commit.ParentHashes[0].String())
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
