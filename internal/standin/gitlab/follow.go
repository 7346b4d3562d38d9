package gitlab

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
)

// Remark is what a person writes in a review.
type Remark struct {
	Body string
	// Thread is the thread to reply in, or empty to start one.
	Thread string
	// File and Line place it in the diff.
	File string
	Line int
	// Internal hides it from guests. System makes it GitLab's own record of what the person did.
	Internal, System, Resolved bool
}

// Review adds a person's remark to a merge request, and returns its thread.
func (s *Server) Review(path string, number int, by Person, remark Remark) (thread string, err error) {
	err = s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		thread = s.addRemark(&m.Post, s.signIn(by), remark).Thread
		return nil
	})
	return thread, err
}

// AddBot gives another program an account.
func (s *Server) AddBot(bot Person) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.signIn(bot).bot = true
}

// Edit replaces a merge request's title and description, as a person would.
func (s *Server) Edit(path string, number int, title, description string) error {
	return s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		m.Title, m.Description, m.Draft = title, description, draftTitle.MatchString(title)
		return nil
	})
}

// ReopenMergeRequest opens a closed merge request again.
func (s *Server) ReopenMergeRequest(path string, number int) error {
	return s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		m.State = Opened
		return nil
	})
}

// SetConflict makes a merge request conflict with its base until its branch
// moves. The stand-in does not try a merge to find out.
func (s *Server) SetConflict(path string, number int) error {
	return s.inMergeRequest(path, number, func(p *project, m *MergeRequest) error {
		m.conflictAt = p.open().tip(m.Branch).String()
		return nil
	})
}

// SetAutoMerge says whether a merge request is set to merge by itself. The stand-in never does so.
func (s *Server) SetAutoMerge(path string, number int, on bool) error {
	return s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		m.autoMerge = on
		return nil
	})
}

func (s *Server) addRemark(post *Post, by *user, remark Remark) Note {
	note := Note{
		id: s.nextID(), Author: by.username, Body: remark.Body, Created: s.now(), Internal: remark.Internal,
		remark: remark,
	}
	note.Thread = cmp.Or(remark.Thread, fmt.Sprintf("%040x", note.id))
	post.Notes = append(post.Notes, note)
	return note
}

func (s *Server) routeFollowing() {
	const project = "/api/v4/projects/{project}"
	const request = project + "/merge_requests/{request}"
	for pattern, handle := range map[string]func(*http.Request) reply{
		"GET " + request:                                  s.withProject(withMergeRequest(s.getMergeRequest)),
		"GET " + request + "/discussions":                 s.withProject(withMergeRequest(s.listDiscussions)),
		"POST " + request + "/discussions/{thread}/notes": s.withProject(withMergeRequest(s.replyInThread)),
		"GET " + project + "/pipelines":                   s.withProject(listPipelines),
		"GET " + project + "/pipelines/{pipeline}/jobs":   s.withProject(listFailedJobs),
		"GET " + project + "/jobs/{job}/trace":            s.withProject(getTrace),
	} {
		s.route(pattern, s.withToken(handle))
	}
}

func (s *Server) getMergeRequest(r *http.Request, p *project, post *Post) reply {
	m := p.mergeRequests[post.Number-1]
	shown := struct {
		mergeRequestJSON
		SHA          string        `json:"sha"`
		HasConflicts bool          `json:"has_conflicts"`
		AutoMerge    bool          `json:"merge_when_pipeline_succeeds"`
		HeadPipeline *pipelineJSON `json:"head_pipeline"`
	}{mergeRequestJSON: s.showMergeRequest(r, p, m), SHA: cmp.Or(m.lastHead, p.open().tip(m.Branch).String())}
	shown.HasConflicts, shown.AutoMerge = m.conflictAt == shown.SHA, m.autoMerge
	// As on GitLab, the last pipeline stays the head's until a push has started another.
	for _, ran := range p.pipelines {
		if ran.Ref == m.Branch {
			shown.HeadPipeline = &ran.pipelineJSON
		}
	}
	return jsonReply(http.StatusOK, shown)
}

type discussionJSON struct {
	ID    string       `json:"id"`
	Notes []remarkJSON `json:"notes"`
}

type remarkJSON struct {
	noteJSON
	Internal bool          `json:"internal"`
	Resolved bool          `json:"resolved"`
	Position *positionJSON `json:"position,omitempty"`
}

type positionJSON struct {
	Path string `json:"new_path"`
	Line int    `json:"new_line"`
}

func (s *Server) listDiscussions(r *http.Request, _ *project, post *Post) reply {
	var threads []discussionJSON
	for _, note := range post.Notes {
		at := slices.IndexFunc(threads, func(thread discussionJSON) bool { return thread.ID == note.Thread })
		if at < 0 {
			at, threads = len(threads), append(threads, discussionJSON{ID: note.Thread})
		}
		shown := remarkJSON{noteJSON: s.showNote(note), Internal: note.Internal, Resolved: note.remark.Resolved}
		shown.System = note.remark.System
		if note.remark.File != "" {
			shown.Position = &positionJSON{note.remark.File, note.remark.Line}
		}
		threads[at].Notes = append(threads[at].Notes, shown)
	}
	slices.Reverse(threads) // GitLab lists these oldest first, unasked
	return paged(r, threads, nil, func(discussionJSON) bool {
		return true
	}, func(thread discussionJSON) discussionJSON { return thread })
}

func (s *Server) replyInThread(r *http.Request, p *project, post *Post) reply {
	first := slices.IndexFunc(post.Notes, func(note Note) bool { return note.Thread == r.PathValue("thread") })
	if first < 0 {
		return message(http.StatusNotFound, "404 Discussion Not Found")
	}
	answer := s.createNote(r, p, post)
	if answer.status == http.StatusCreated {
		added := &post.Notes[len(post.Notes)-1]
		added.Thread, added.Internal = post.Notes[first].Thread, post.Notes[first].Internal
	}
	return answer
}

// textEdit is the part of an update that a revision uses.
type textEdit struct {
	Title       *string `json:"title"`
	Description *string `json:"description"`
	StateEvent  *string `json:"state_event"`
}

func (s *Server) editMergeRequest(p *project, m *MergeRequest, edit textEdit) (refusal reply, ok bool) {
	form := postForm{Title: *cmp.Or(edit.Title, &m.Title), Description: *cmp.Or(edit.Description, &m.Description)}
	if refusal, ok := form.check(); !ok {
		return refusal, false
	}
	if edit.StateEvent != nil && *edit.StateEvent != "close" {
		return fault(http.StatusBadRequest, "state_event does not have a valid value"), false
	}
	if edit.StateEvent != nil && m.State == Opened {
		m.State = Closed
	}
	m.Title, m.Description, m.Draft = form.Title, form.Description, draftTitle.MatchString(form.Title)
	s.watchMergeRequest(p, m)
	return reply{}, true
}
