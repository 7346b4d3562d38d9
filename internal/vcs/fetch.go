package vcs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

// maxHaves is how many commits the server is told of, so that after a force
// push it still finds one in common.
const maxHaves = 64

// Fetch brings a branch's tip and history into the mirror, wherever the branch
// has moved. An empty name means the remote's HEAD.
func (m *Mirror) Fetch(ctx context.Context, branch string) (job.Base, error) {
	defer progress.Begin(ctx, "fetching the repository")()
	m.mu.Lock()
	defer m.mu.Unlock()
	return remote.Retry(ctx, m.retry, func() (job.Base, error) {
		found, err := m.origin.list(ctx)
		if err != nil {
			return job.Base{}, err
		}
		name := cmp.Or(branch, found.head)
		tip, ok := found.branches[name]
		if !ok {
			return job.Base{}, m.noSuchBranch(branch, found)
		}
		if err := m.obtain(ctx, tip); err != nil {
			return job.Base{}, err
		}
		if err := m.remember(tip, found.shallow); err != nil {
			return job.Base{}, DiskProblem(err)
		}
		return job.Base{Branch: name, Commit: tip.String()}, nil
	})
}

// obtain downloads what the mirror lacks of tip. If files are still missing
// then, the mirror was damaged, and everything is downloaded again.
func (m *Mirror) obtain(ctx context.Context, tip plumbing.Hash) error {
	if err := m.load(); err != nil {
		return err
	}
	if m.isAsFetched(tip) {
		return nil
	}
	for afresh := false; ; afresh = true {
		err := m.fetched.HasEncodedObject(tip)
		if errors.Is(err, plumbing.ErrObjectNotFound) {
			if err := m.origin.download(ctx, m.fetched, []plumbing.Hash{tip}, m.haves()); err != nil {
				_ = m.load() // frees the room that half a pack takes
				return err
			}
		}
		err = m.checkComplete(tip)
		if _, described := errors.AsType[*job.Problem](err); described || err == nil {
			return err
		}
		if afresh {
			return &job.Problem{Kind: job.Transient, Err: err,
				Cause:  fmt.Sprintf("%s sent commit %s without all of its files (%v)", m.origin.address(), tip, err),
				Remedy: "If this lasts, run `git fsck` on the repository."}
		}
		progress.Recordf(ctx, progress.Warning, "the mirror is damaged (%v); fetching it afresh", err)
		if err := m.forgetFetched(); err != nil {
			return err
		}
	}
}

// isAsFetched reports, without reading any history, that the last fetch ended on tip and nothing has been lost since.
func (m *Mirror) isAsFetched(tip plumbing.Hash) bool {
	head, err := m.fetched.Reference(plumbing.HEAD)
	whole, _ := os.ReadFile(filepath.Join(m.dir, wholeFile))
	return err == nil && head.Hash() == tip && len(whole) > 0 && bytes.Equal(whole, m.describePacks())
}

func (m *Mirror) checkComplete(tip plumbing.Hash) error {
	commit, err := object.GetCommit(m.fetched, tip)
	if err != nil {
		return err
	}
	files, err := stores{m.fetched}.list(commit.TreeHash)
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.mode != filemode.Submodule {
			if err := m.fetched.HasEncodedObject(file.hash); err != nil {
				return err
			}
		}
	}
	return nil
}

// haves lists the last fetched commit and its nearest ancestors.
func (m *Mirror) haves() []plumbing.Hash {
	head, err := m.fetched.Reference(plumbing.HEAD)
	if err != nil {
		return nil
	}
	var haves []plumbing.Hash
	commit, err := object.GetCommit(m.fetched, head.Hash())
	for ; err == nil && len(haves) < maxHaves; commit, err = commit.Parent(0) {
		haves = append(haves, commit.Hash)
	}
	return haves
}

// remember notes the tip for the next fetch, and where history is cut off.
func (m *Mirror) remember(tip plumbing.Hash, shallow []plumbing.Hash) error {
	if err := m.rememberCuts(shallow); err != nil {
		return err
	}
	return errors.Join(m.fetched.SetReference(plumbing.NewHashReference(plumbing.HEAD, tip)),
		os.WriteFile(filepath.Join(m.dir, wholeFile), m.describePacks(), 0o644))
}

// rememberCuts only adds. A cut stays when the remote is deepened, since nothing
// behind it is fetched.
func (m *Mirror) rememberCuts(shallow []plumbing.Hash) error {
	if len(shallow) == 0 {
		return nil
	}
	known, err := m.fetched.Shallow()
	if err != nil {
		return err
	}
	known = append(known, shallow...)
	plumbing.HashesSort(known)
	return m.fetched.SetShallow(slices.Compact(known))
}

// ErrNoBranch is in the chain of Fetch's error when the remote lacks that branch.
var ErrNoBranch = errors.New("no such branch")

func (m *Mirror) noSuchBranch(branch string, found listing) error {
	if len(found.branches) == 0 {
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("the repository %s is empty", m.origin.address()),
			Remedy: "Give it a first commit, or check repo in the config."}
	}
	cause := fmt.Sprintf("%s has no branch %q", m.origin.address(), branch)
	if branch == "" {
		cause = m.origin.address() + " has no default branch"
	}
	names := strings.Join(slices.Sorted(maps.Keys(found.branches)), ", ")
	return &job.Problem{Kind: job.Refused, Cause: cause, Err: ErrNoBranch,
		Remedy: fmt.Sprintf("Set base in the config to one of its branches (%s).", clip.Line(names, 200))}
}
