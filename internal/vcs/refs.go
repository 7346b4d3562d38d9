package vcs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/remote"
)

// maxRefHaves bounds the tips of branches and tags that a server is told of.
const maxRefHaves = 256

// ownRefs does without the branches and tags that the remote will never give: a fix seldom needs them.
func (m *Mirror) ownRefs(ctx context.Context) (listing, error) {
	if m.received {
		return folderOrigin(m.dir).list(ctx)
	}
	found, err := m.fetchRefs(ctx, m.origin, m.haves())
	if err == nil || job.KindOf(err) == job.Transient || ctx.Err() != nil {
		return found, err
	}
	progress.Recordf(ctx, progress.Warning, "the copy lacks some branches and tags: %v", err)
	return found, nil
}

// fetchRefs downloads every branch and tag of a remote. With an error too, it
// returns those that the mirror has.
func (m *Mirror) fetchRefs(ctx context.Context, from origin, haves []plumbing.Hash) (listing, error) {
	// The last fetch's tips keep a branch that has moved from being sent whole.
	memo := filepath.Join(m.dir, fmt.Sprintf("tips-%.8x", sha256.Sum256([]byte(from.address()))))
	last, _ := os.ReadFile(memo)
	for tip := range strings.FieldsSeq(string(last)) {
		if len(haves) < maxRefHaves && m.has(parseHash(tip)) {
			haves = append(haves, parseHash(tip))
		}
	}
	var found listing
	_, err := remote.Retry(ctx, m.retry, func() (none struct{}, err error) {
		if found, err = from.list(ctx); err != nil {
			return none, err
		}
		tips := slices.Concat(slices.Collect(maps.Values(found.branches)),
			slices.Collect(maps.Values(found.tagObjects)))
		return none, m.download(ctx, from, tips, haves, found.shallow)
	})
	lacking := func(_ string, tip plumbing.Hash) bool { return !m.has(tip) }
	maps.DeleteFunc(found.branches, lacking)
	maps.DeleteFunc(found.tagObjects, lacking)
	if err != nil {
		return found, err
	}
	var tips strings.Builder
	for _, tip := range found.branches {
		fmt.Fprintln(&tips, tip)
	}
	return found, DiskProblem(os.WriteFile(memo, []byte(tips.String()), 0o644))
}

func (m *Mirror) has(object plumbing.Hash) bool { return m.fetched.HasEncodedObject(object) == nil }

// download brings in those of the wanted objects that the mirror lacks, with their history.
func (m *Mirror) download(ctx context.Context, from origin, wanted, haves, shallow []plumbing.Hash) error {
	wanted = slices.DeleteFunc(slices.Clone(wanted), m.has)
	if len(wanted) == 0 {
		return nil
	}
	plumbing.HashesSort(wanted)
	if err := from.download(ctx, m.fetched, slices.Compact(wanted), haves); err != nil {
		_ = m.load() // frees the room that half a pack takes
		return err
	}
	return DiskProblem(m.rememberCuts(shallow))
}
