package sentry

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"
)

type note struct {
	id      int
	text    string
	created time.Time
}

// Notes returns the notes on the issue with a numeric id, oldest first.
func (s *Server) Notes(id string) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var texts []string
	for _, one := range s.notes[id] {
		texts = append(texts, one.text)
	}
	return texts
}

func (n note) describe() object {
	return object{"id": strconv.Itoa(n.id), "type": "note", "data": object{"text": n.text}, "dateCreated": n.created}
}

func (s *Server) listNotes(w http.ResponseWriter, r *http.Request) {
	if s.byID[r.PathValue("id")] == nil {
		notFound(w)
		return
	}
	servePage(w, r, s.notes[r.PathValue("id")], note.describe)
}

func (s *Server) postNote(w http.ResponseWriter, r *http.Request) {
	id, text := r.PathValue("id"), jsonBody(r).text("text")
	repeats := func(old note) bool { return old.text == text && s.now().Sub(old.created) < time.Hour }
	switch {
	case s.byID[id] == nil:
		notFound(w)
	case text == "":
		answer(w, http.StatusBadRequest, object{"text": []string{"This field is required."}})
	case slices.ContainsFunc(s.notes[id], repeats):
		refuse(w, http.StatusBadRequest, "You have already posted that comment.")
	default:
		s.addNote(w, id, text)
	}
}

func (s *Server) addNote(w http.ResponseWriter, id, text string) {
	added := note{id: len(s.notes[id]) + 1, text: text, created: s.now()}
	s.notes[id] = append(s.notes[id], added)
	answer(w, http.StatusCreated, added.describe())
}

// jsonBody is empty unless the request has a JSON object and says so.
func jsonBody(r *http.Request) (body object) {
	if r.Header.Get("Content-Type") == "application/json" {
		_ = json.NewDecoder(r.Body).Decode(&body)
	}
	return body
}
