package vcs

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// longestDivergence bounds the commits of a branch that is read.
const longestDivergence = 250

// ErrFarApart means that a branch shares no recent commit with its base, as after all of a history was rewritten.
var ErrFarApart = errors.New("the branch is far from its base")

// Divergence is what a branch has and its base lacks.
type Divergence struct {
	// Fork is the newest commit that the two share.
	Fork string
	// Commits has the branch's tip first.
	Commits []OwnCommit
}

// MadeByUs reports whether autofixd made the branch. People's branches may share any prefix but
// the default, and may start from ours. So elsewhere its first commit must be ours, and give it its name.
func (d Divergence) MadeByUs(branch string) bool {
	if DefaultPrefix.Starts(branch) {
		return true
	}
	if len(d.Commits) == 0 {
		return false
	}
	first := d.Commits[len(d.Commits)-1].Message
	ids := marker.ShortIDs(first)
	named := len(ids) == 0 || slices.ContainsFunc(ids, func(id string) bool { return namedAfter(branch, id) })
	return marker.IsOurs(first) && named
}

// OwnCommit is a commit that only the branch has.
type OwnCommit struct{ Message, CommitterName, CommitterEmail, Parent string }

// Divergence walks back from tip to the history of base. The mirror has both.
func (m *Mirror) Divergence(tip, base string) (Divergence, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var divergence Divergence
	var fork plumbing.Hash
	queue := []plumbing.Hash{parseHash(tip)}
	for next := 0; next < len(queue); next++ {
		hash := queue[next]
		shared, err := m.objects().leadsTo(hash, parseHash(base))
		if err != nil {
			return Divergence{}, err
		}
		if shared {
			older, err := m.objects().leadsTo(hash, fork)
			if err != nil {
				return Divergence{}, err
			}
			if !older {
				fork = hash
			}
			continue
		}
		commit, err := m.objects().commit(hash.String())
		if err != nil {
			return Divergence{}, err
		}
		if len(divergence.Commits) == longestDivergence || commit.NumParents() == 0 {
			return Divergence{}, &job.Problem{Err: ErrFarApart,
				Cause:  fmt.Sprintf("the branch does not meet its base within %d commits", longestDivergence),
				Remedy: "Rebase it, or close its merge request."}
		}
		divergence.Commits = append(divergence.Commits, OwnCommit{
			Message: commit.Message, CommitterName: commit.Committer.Name, CommitterEmail: commit.Committer.Email,
			Parent: commit.ParentHashes[0].String(),
		})
		for _, parent := range commit.ParentHashes {
			if !slices.Contains(queue, parent) {
				queue = append(queue, parent)
			}
		}
	}
	divergence.Fork = fork.String()
	return divergence, nil
}

// Change returns what a commit changes against base, as Stage would have.
func (m *Mirror) Change(base, commit string) (job.Change, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	from, err := m.objects().commit(base)
	if err != nil {
		return job.Change{}, err
	}
	to, err := m.objects().commit(commit)
	if err != nil {
		return job.Change{}, err
	}
	edits, size := map[string]*edit{}, 0
	err = m.objects().compare(from.TreeHash, to.TreeHash, nil, func(names []string, before, after entry) (err error) {
		if !before.isLeaf() && !after.isLeaf() {
			return nil
		}
		e := &edit{path: strings.Join(names, "/")}
		if e.before, e.old, err = m.objects().leaf(e.path, before); err != nil {
			return err
		}
		e.after, e.new, err = m.objects().leaf(e.path, after)
		edits[e.path], size = e, size+len(e.old)+len(e.new)
		if size > maxChangeSize {
			return tooLarge(e.path, maxChangeSize>>20, "MiB for a whole change")
		}
		return err
	})
	if err != nil {
		return job.Change{}, err
	}
	change := job.Change{Base: base, Tree: to.TreeHash.String()}
	var patch bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		change.Files = append(change.Files, edits[name].writePatch(&patch))
	}
	change.Patch = patch.Bytes()
	return change, nil
}

// leaf returns an entry with its content, or nothing for a folder.
func (s stores) leaf(name string, file entry) (entry, []byte, error) {
	if !file.isLeaf() {
		return entry{}, nil, nil
	}
	if file.mode == filemode.Submodule {
		// Its commit is in another repository. This is how git shows it in a patch.
		return file, fmt.Appendf(nil, "Subproject commit %s\n", file.hash), nil
	}
	content, err := s.readBlob(name, file.hash)
	return file, content, err
}
