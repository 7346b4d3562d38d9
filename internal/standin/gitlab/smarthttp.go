package gitlab

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
)

// This is version 0 of git's protocol, without shallow fetches. go-git's own server
// would not do: it cannot negotiate with git over HTTP, takes no push options, and
// moves a branch without checking where it was.

const uploadPack, receivePack = "git-upload-pack", "git-receive-pack"

var gitPath = regexp.MustCompile(`^/(.+?)(\.git)?/(info/refs|git-upload-pack|git-receive-pack)$`)

func (s *Server) serveGit(r *http.Request) reply {
	if parts := lfsPath.FindStringSubmatch(r.URL.Path); parts != nil {
		return s.serveLFS(r, parts[1], parts[2])
	}
	parts := gitPath.FindStringSubmatch(r.URL.Path)
	if parts == nil {
		return plain(http.StatusNotFound, "Not Found")
	}
	path, service, advertise := parts[1], parts[3], parts[3] == "info/refs"
	if advertise {
		service = r.URL.Query().Get("service")
	}
	switch {
	case advertise && parts[2] == "":
		return reply{
			status: http.StatusMovedPermanently, header: http.Header{
				"Location": {origin(r) + "/" + path + ".git/info/refs?" + r.URL.RawQuery},
			},
		}
	case parts[2] == "" || advertise != (r.Method == http.MethodGet) || service != uploadPack && service != receivePack:
		return plain(http.StatusNotFound, "Not Found")
	}
	p := s.findProject(path)
	if refusal, ok := s.admitGit(r, p, service); !ok {
		return refusal
	}
	var out packets
	if advertise {
		return out.reply(service+"-advertisement", p.open().advertise(&out, service))
	}
	body := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		var err error
		if body, err = gzip.NewReader(r.Body); err != nil {
			return plain(http.StatusBadRequest, err.Error())
		}
	}
	if service == uploadPack {
		return out.reply(service+"-result", p.open().upload(&out, body))
	}
	return out.reply(service+"-result", s.receive(p, &out, body))
}

func (s *Server) admitGit(r *http.Request, p *project, service string) (refusal reply, ok bool) {
	name, password, _ := r.BasicAuth()
	inScope := s.hasScope("api", "write_repository") || service == uploadPack && s.hasScope("read_repository")
	switch {
	case name == "" || password != s.token || s.expired():
		refusal = plain(http.StatusUnauthorized, "HTTP Basic: Access denied.")
		refusal.header.Set("WWW-Authenticate", `Basic realm="GitLab"`)
		return refusal, false
	case p == nil || s.bot.role == Stranger:
		return plain(http.StatusNotFound,
			"The project you were looking for could not be found or you don't have permission to view it."), false
	case !inScope:
		return plain(http.StatusForbidden, "The token lacks the scope for this."), false
	case service == receivePack && (s.bot.role < Developer || p.Archived):
		return plain(http.StatusForbidden, "You are not allowed to push code to this project."), false
	}
	return reply{}, true
}

// packets collects a reply in git's length-prefixed lines.
type packets struct{ bytes.Buffer }

func (p *packets) line(text string) { fmt.Fprintf(p, "%04x%s\n", len(text)+5, text) }

func (p *packets) flush() { p.WriteString("0000") }

func (p *packets) reply(kind string, err error) reply {
	if err != nil {
		return plain(http.StatusBadRequest, err.Error())
	}
	return typed(http.StatusOK, "application/x-"+kind, p.Bytes())
}

// section reads lines up to a flush or the end, and nothing beyond.
func section(body io.Reader) ([]string, error) {
	var lines []string
	scanner := pktline.NewScanner(body)
	for scanner.Scan() && len(scanner.Bytes()) > 0 {
		lines = append(lines, strings.TrimSuffix(string(scanner.Bytes()), "\n"))
	}
	return lines, scanner.Err()
}

func (r repository) advertise(out *packets, service string) error {
	branches, err := r.branches()
	if err != nil {
		return err
	}
	var lines []string
	capabilities := "report-status delete-refs ofs-delta no-thin push-options"
	if service == uploadPack {
		capabilities = "ofs-delta"
		if head, ok := branches[defaultBranch]; ok {
			lines = append(lines, head+" HEAD")
			capabilities += " symref=HEAD:refs/heads/" + defaultBranch
		}
	}
	for _, name := range slices.Sorted(maps.Keys(branches)) {
		lines = append(lines, branches[name]+" refs/heads/"+name)
	}
	if service == uploadPack {
		tags, err := r.tagLines()
		if err != nil {
			return err
		}
		lines = append(lines, tags...)
	}
	if len(lines) == 0 {
		lines = append(lines, plumbing.ZeroHash.String()+" capabilities^{}")
	}
	lines[0] += "\x00" + capabilities
	out.line("# service=" + service)
	out.flush()
	for _, line := range lines {
		out.line(line)
	}
	out.flush()
	return nil
}

// upload acknowledges nothing, and packs once the client is done. That may send
// more than is needed, never less.
func (r repository) upload(out *packets, body io.Reader) error {
	var wants, haves []plumbing.Hash
	done := false
	for {
		lines, err := section(body)
		if err != nil {
			return err
		}
		if len(lines) == 0 {
			break
		}
		for _, line := range lines {
			verb, rest, _ := strings.Cut(line, " ")
			id, _, _ := strings.Cut(rest, " ")
			switch hash := plumbing.NewHash(id); verb {
			case "want":
				wants = append(wants, hash)
			case "have":
				if r.HasEncodedObject(hash) == nil {
					haves = append(haves, hash)
				}
			case "done":
				done = true
			default:
				return fmt.Errorf("%q is not implemented by this stand-in", verb)
			}
		}
	}
	out.line("NAK")
	if !done {
		return nil
	}
	commits, contents, err := r.objectsSince(wants, haves...)
	if err != nil {
		return err
	}
	_, err = packfile.NewEncoder(out, r, false).Encode(append(commits, contents...), 0)
	return err
}
