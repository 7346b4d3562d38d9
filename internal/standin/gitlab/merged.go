package gitlab

import (
	"net/http"
	"time"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// merging is how a merge request shows its merge. A fast-forward has no merge commit.
type merging struct {
	At     time.Time `json:"merged_at,omitzero"`
	Merge  string    `json:"merge_commit_sha,omitzero"`
	Squash string    `json:"squash_commit_sha,omitzero"`
}

// Squash merges as a fast-forward to one new commit, which has only the title for its message.
func (s *Server) Squash(path string, number int) error {
	if err := s.Merge(path, number); err != nil {
		return err
	}
	return s.inMergeRequest(path, number, func(p *project, m *MergeRequest) error {
		repo := p.open()
		tip := repo.tip(m.Base)
		merge, err := object.GetCommit(repo, tip)
		if err != nil {
			return err
		}
		merged, err := repo.filesAt(tip)
		if err != nil {
			return err
		}
		err = repo.commit(m.Base, "maintainer", m.Title, merged, s.now(), merge.ParentHashes[0])
		m.merging.Merge, m.merging.Squash = "", repo.tip(m.Base).String()
		return err
	})
}

// reopenIssue takes nothing else, so any other edit of an issue fails a test.
func (s *Server) reopenIssue(r *http.Request, p *project, post *Post) reply {
	var form struct {
		Event string `json:"state_event"`
	}
	if refusal, ok := decode(r, &form); !ok {
		return refusal
	}
	if form.Event != "reopen" {
		return fault(http.StatusBadRequest, "state_event does not have a valid value")
	}
	post.State = Opened
	return jsonReply(http.StatusOK, s.showPost(r, p, "issues", *post))
}
