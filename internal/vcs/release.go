package vcs

import (
	"context"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autofixd/internal/system/remote"
)

var commitName = regexp.MustCompile(`^[0-9a-fA-F]{7,40}$`)

// Releases finds the commits of releases, among the tags that the remote had at one time.
type Releases struct {
	mirror  *Mirror
	offered listing
}

// Releases lists the remote's tags.
func (m *Mirror) Releases(ctx context.Context) (*Releases, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	offered, err := m.listRemote(ctx)
	if err != nil {
		return nil, err
	}
	return &Releases{m, offered}, nil
}

// Resolve returns the commit of the first name that is a tag, or the hash or short
// hash of a fetched commit, and else "". What may have moved on since the release
// does not count: a branch, or a tag with no digit, such as "production".
func (r *Releases) Resolve(ctx context.Context, names []string) (string, error) {
	m := r.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range names {
		tagged, ok := r.offered.tags[strings.TrimPrefix(name, "refs/tags/")]
		if ok && strings.ContainsAny(name, "0123456789") {
			return remote.Retry(ctx, m.retry, func() (string, error) {
				return tagged.String(), m.fetchOffered(ctx, tagged, r.offered)
			})
		}
		if commit, err := m.expand(name); commit != "" || err != nil {
			return commit, err
		}
	}
	return "", nil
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
