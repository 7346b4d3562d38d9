package vcs

import (
	"context"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// mostPaths bounds what is kept of a commit that changes everything.
const mostPaths = 200

// Recent returns up to count of people's latest commits behind tip, with their paths.
// It leaves out merges, and what autofixd and other bots wrote.
func (m *Mirror) Recent(ctx context.Context, tip string, count int) (recent []job.PastCommit, _ error) {
	history := m.openForMany()
	defer history.close()
	err := history.walk(ctx, tip, nil, func(commit *object.Commit) bool {
		if commit.NumParents() > 1 || marker.IsOurs(commit.Message) || strings.HasSuffix(commit.Author.Name, "[bot]") {
			return true
		}
		past := pastCommit(commit)
		// A commit whose changes cannot be read still has its subject.
		if parent, err := commit.Parent(0); err == nil {
			_ = history.compare(parent.TreeHash, commit.TreeHash, nil, func(names []string, _, after entry) error {
				if after.isLeaf() && len(past.Paths) < mostPaths {
					past.Paths = append(past.Paths, strings.Join(names, "/"))
				}
				return nil
			})
		}
		slices.Sort(past.Paths)
		recent = append(recent, past)
		return len(recent) < count
	})
	return recent, err
}
