package gitlab

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/revlist"
)

// history holds the commits read so far, which never change. go-git's own walks
// read every old commit and tree each time, and a long simulation would crawl.
type history map[plumbing.Hash]commitInfo

type commitInfo struct {
	tree    plumbing.Hash
	parents []plumbing.Hash
	message string
}

// walk returns the commits behind tips, stopping at those in known: the edge.
// A zero hash stands for a branch that does not exist.
func (r repository) walk(
	tips []plumbing.Hash, known map[plumbing.Hash]bool,
) (commits, edge []plumbing.Hash, err error) {
	seen := map[plumbing.Hash]bool{plumbing.ZeroHash: true}
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		if seen[hash] {
			continue
		}
		seen[hash] = true
		if known[hash] {
			edge = append(edge, hash)
			continue
		}
		if _, read := r.history[hash]; !read {
			commit, err := object.GetCommit(r, hash)
			if err != nil {
				return nil, nil, err
			}
			r.history[hash] = commitInfo{commit.TreeHash, commit.ParentHashes, commit.Message}
		}
		commits, queue = append(commits, hash), append(queue, r.history[hash].parents...)
	}
	return commits, edge, nil
}

// since returns the commits that tips have and bases lack, and the edge between
// the two, the nearest to tips first.
func (r repository) since(tips []plumbing.Hash, bases ...plumbing.Hash) (commits, edge []plumbing.Hash, err error) {
	old, _, err := r.walk(bases, nil)
	if err != nil {
		return nil, nil, err
	}
	known := make(map[plumbing.Hash]bool, len(old))
	for _, hash := range old {
		known[hash] = true
	}
	return r.walk(tips, known)
}

// objectsSince returns the commits that since does, and the trees and blobs new in them.
func (r repository) objectsSince(
	tips []plumbing.Hash, bases ...plumbing.Hash,
) (commits, contents []plumbing.Hash, err error) {
	commits, edge, err := r.since(tips, bases...)
	if err != nil {
		return nil, nil, err
	}
	contents, err = revlist.Objects(r, r.trees(commits), r.trees(edge))
	return commits, contents, err
}

func (r repository) trees(commits []plumbing.Hash) []plumbing.Hash {
	var trees []plumbing.Hash
	for _, commit := range commits {
		trees = append(trees, r.history[commit].tree)
	}
	return trees
}
