package gitlab

import (
	"net/http"
	"slices"
)

// updateMergeRequest takes labels only to add and to remove, so a whole list,
// which would replace people's, fails a test.
func (s *Server) updateMergeRequest(r *http.Request, p *project, post *Post) reply {
	if s.bot.role < Developer {
		return forbidden()
	}
	var form struct {
		textEdit
		Add    *string `json:"add_labels"`
		Remove *string `json:"remove_labels"`
	}
	if refusal, ok := decode(r, &form); !ok {
		return refusal
	}
	if form.textEdit != (textEdit{}) {
		if refusal, ok := s.editMergeRequest(p, p.mergeRequests[post.Number-1], form.textEdit); !ok {
			return refusal
		}
	} else if form.Add == nil && form.Remove == nil {
		return fault(http.StatusBadRequest, "at least one parameter must be provided")
	}
	labels := slices.Clone(post.Labels)
	if form.Add != nil {
		for _, label := range splitLabels(*form.Add) {
			if refusal, ok := checkText("label", label, true, titleLimit); !ok {
				return refusal
			}
			if !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
	}
	if form.Remove != nil {
		labels = slices.DeleteFunc(labels, func(label string) bool {
			return slices.Contains(splitLabels(*form.Remove), label)
		})
	}
	post.Labels = labels
	return jsonReply(http.StatusOK, s.showMergeRequest(r, p, p.mergeRequests[post.Number-1]))
}
