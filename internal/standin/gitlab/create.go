package gitlab

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Limits, in characters.
const (
	titleLimit       = 255
	descriptionLimit = 1 << 20
	noteLimit        = 1_000_000
)

var draftTitle = regexp.MustCompile(`(?i)^(?:draft:|\[draft\]|\(draft\))\s*`)

type postForm struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	// Labels are joined by commas.
	Labels string `json:"labels"`
}

func decode[T any](r *http.Request, form *T) (refusal reply, ok bool) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return fault(http.StatusUnsupportedMediaType, "this stand-in takes only JSON"), false
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(form); err != nil {
		return fault(http.StatusBadRequest, err.Error()), false
	}
	return reply{}, true
}

func invalid(field, why string) reply {
	return message(http.StatusBadRequest, map[string][]string{field: {why}})
}

func checkText(field, text string, required bool, limit int) (refusal reply, ok bool) {
	switch {
	case required && strings.TrimSpace(text) == "":
		return invalid(field, "can't be blank"), false
	case utf8.RuneCountInString(text) > limit:
		return invalid(field, fmt.Sprintf("is too long (maximum is %d characters)", limit)), false
	case strings.Contains(text, "\x00"):
		return invalid(field, "contains a null byte"), false
	}
	return reply{}, true
}

// check also trims the form, as GitLab does before it stores one.
func (f *postForm) check() (refusal reply, ok bool) {
	f.Title, f.Description = strings.TrimSpace(f.Title), stored(f.Description)
	if refusal, ok := checkText("title", f.Title, true, titleLimit); !ok {
		return refusal, false
	}
	return checkText("description", f.Description, false, descriptionLimit)
}

func stored(text string) string { return strings.Trim(strings.ReplaceAll(text, "\r", ""), " \t\n") }

func (s *Server) createIssue(r *http.Request, p *project) reply {
	var form struct {
		postForm
		Confidential bool `json:"confidential"`
	}
	if refusal, ok := decode(r, &form); !ok {
		return refusal
	}
	if refusal, ok := form.check(); !ok {
		return refusal
	}
	issue := s.addIssue(p, s.bot, form.Title, form.Description, splitLabels(form.Labels))
	issue.Confidential = form.Confidential
	where := fmt.Sprintf("%s#%d", p.path, issue.Number)
	s.watch(where+" title", ReadTitle(issue.Title))
	s.watch(where, Read(issue.Description))
	return jsonReply(http.StatusCreated, s.showPost(r, p, "issues", issue.Post))
}

func (s *Server) createNote(r *http.Request, p *project, post *Post) reply {
	var form struct {
		Body string `json:"body"`
	}
	if refusal, ok := decode(r, &form); !ok {
		return refusal
	}
	if refusal, ok := checkText("note", form.Body, true, noteLimit); !ok {
		return refusal
	}
	note := s.addNote(post, s.bot, stored(form.Body))
	sign := "#"
	if strings.Contains(r.Pattern, "/merge_requests") {
		sign = "!"
	}
	s.watch(fmt.Sprintf("%s%s%d note", p.path, sign, post.Number), Read(note.Body))
	return jsonReply(http.StatusCreated, s.showNote(note))
}

func (s *Server) createMergeRequest(r *http.Request, p *project) reply {
	if s.bot.role < Developer {
		return forbidden()
	}
	var form struct {
		postForm
		Branch       string  `json:"source_branch"`
		Base         string  `json:"target_branch"`
		RemoveBranch bool    `json:"remove_source_branch"`
		Reviewers    []int64 `json:"reviewer_ids"`
	}
	if refusal, ok := decode(r, &form); !ok {
		return refusal
	}
	if refusal, ok := form.check(); !ok {
		return refusal
	}
	repo := p.open()
	switch open := p.openFrom(form.Branch); {
	case p.lag[form.Branch] > 0:
		p.lag[form.Branch]--
		return invalid("source_branch", "does not exist")
	case repo.tip(form.Branch).IsZero():
		return invalid("source_branch", "does not exist")
	case repo.tip(form.Base).IsZero():
		return invalid("target_branch", "does not exist")
	case form.Branch == form.Base:
		return message(http.StatusUnprocessableEntity, []string{
			"You can't use same project/branch for source and target",
		})
	case open != nil:
		return message(http.StatusConflict, []string{
			fmt.Sprintf("Another open merge request already exists for this source branch: !%d", open.Number),
		})
	}
	request := s.addMergeRequest(p, s.bot, form.Branch, form.Base, form.Title, form.Description,
		splitLabels(form.Labels))
	request.removeBranch = form.RemoveBranch
	for _, id := range form.Reviewers {
		// GitLab drops, without a word, anyone who cannot read the merge request.
		if reviewer := s.userWithID(fmt.Sprint(id)); reviewer != nil && (reviewer.role != Stranger || p.Public) {
			request.Reviewers = append(request.Reviewers, reviewer.username)
		}
	}
	s.watchMergeRequest(p, request)
	return jsonReply(http.StatusCreated, s.showMergeRequest(r, p, request))
}
