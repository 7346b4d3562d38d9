package gitlab

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
)

// This is Git LFS's batch API with basic transfers. Like GitLab, it hands back
// the request's own Authorization as the header for each transfer.

const lfsMediaType = "application/vnd.git-lfs+json"

var lfsPath = regexp.MustCompile(`^/(.+?)\.git/(?:info/lfs/objects/batch|gitlab-lfs/objects/([0-9a-f]{64}))$`)

type lfsObject struct {
	OID     string               `json:"oid"`
	Size    int                  `json:"size"`
	Actions map[string]lfsAction `json:"actions,omitempty"`
	Error   *lfsError            `json:"error,omitempty"`
}

type lfsAction struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header"`
}

type lfsError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type lfsBatch struct {
	Operation string      `json:"operation,omitempty"`
	Objects   []lfsObject `json:"objects"`
}

func lfsID(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// LFSPointer is what git holds for content in LFS.
func LFSPointer(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n",
		lfsID(content), len(content))
}

// AddLFS stores content in a project's LFS.
func (s *Server) AddLFS(path, content string) error {
	return s.inProject(path, func(p *project) error { p.lfs[lfsID(content)] = content; return nil })
}

// HasLFS reports whether a project's LFS holds content.
func (s *Server) HasLFS(path, content string) (has bool) {
	_ = s.inProject(path, func(p *project) error { _, has = p.lfs[lfsID(content)]; return nil })
	return has
}

func (s *Server) serveLFS(r *http.Request, path, id string) reply {
	body, _ := io.ReadAll(r.Body)
	var batch lfsBatch
	asksForBatch := r.Method == http.MethodPost && r.Header.Get("Accept") == lfsMediaType
	if id == "" && (!asksForBatch || json.Unmarshal(body, &batch) != nil) {
		return plain(http.StatusNotAcceptable, "Not a batch request")
	}
	p, service := s.findProject(path), uploadPack
	if batch.Operation == "upload" || r.Method == http.MethodPut {
		service = receivePack
	}
	if refusal, ok := s.admitGit(r, p, service); !ok {
		return refusal
	}
	content, has := p.lfs[id]
	switch {
	case id == "":
		return p.answerBatch(r, batch)
	case r.Method == http.MethodPut && lfsID(string(body)) == id:
		p.lfs[id] = string(body)
		return plain(http.StatusOK, "")
	case r.Method == http.MethodGet && has:
		return typed(http.StatusOK, "application/octet-stream", []byte(content))
	}
	return plain(http.StatusNotFound, "Not Found")
}

func (p *project) answerBatch(r *http.Request, batch lfsBatch) reply {
	for i, object := range batch.Objects {
		switch _, has := p.lfs[object.OID]; {
		case has == (batch.Operation == "download"):
			batch.Objects[i].Actions = map[string]lfsAction{batch.Operation: {
				Href:   origin(r) + "/" + p.path + ".git/gitlab-lfs/objects/" + object.OID,
				Header: map[string]string{"Authorization": r.Header.Get("Authorization")},
			}}
		case !has:
			batch.Objects[i].Error = &lfsError{http.StatusNotFound,
				"Object does not exist on the server or you don't have permissions to access it"}
		}
	}
	answer := jsonReply(http.StatusOK, lfsBatch{Objects: batch.Objects})
	answer.header.Set("Content-Type", lfsMediaType)
	return answer
}
