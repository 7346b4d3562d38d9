package gitlab

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
)

func (s *Server) receive(p *project, out *packets, body io.Reader) error {
	commands, err := section(body)
	if err != nil || len(commands) == 0 {
		return err // git sends an empty request ahead of a large one
	}
	var capabilities string
	commands[0], capabilities, _ = strings.Cut(commands[0], "\x00")
	var options []string
	if slices.Contains(strings.Fields(capabilities), "push-options") {
		if options, err = section(body); err != nil {
			return err
		}
	}
	repo := p.open()
	if err := repo.unpack(body); err != nil {
		return err
	}
	out.line("unpack ok")
	for _, command := range commands {
		words := strings.Fields(command)
		if len(words) != 3 {
			return fmt.Errorf("%q is not a command", command)
		}
		name := plumbing.ReferenceName(words[2])
		if err := s.move(p, repo, name, plumbing.NewHash(words[0]), plumbing.NewHash(words[1])); err != nil {
			out.line(fmt.Sprintf("ng %s %v", name, err))
			continue
		}
		p.pushes = append(p.pushes, Push{Branch: branchName(name), Commit: words[1], Options: options})
		p.lag[branchName(name)] = s.branchLag
		out.line("ok " + name.String())
	}
	out.flush()
	return nil
}

// unpack writes loose objects: a pack for each push would slow every later request.
func (r repository) unpack(body io.Reader) error {
	pack, err := io.ReadAll(body)
	if err != nil || len(pack) == 0 {
		return err
	}
	parser, err := packfile.NewParserWithStorage(packfile.NewScanner(bytes.NewReader(pack)), r)
	if err != nil {
		return err
	}
	_, err = parser.Parse()
	return err
}

func (s *Server) move(p *project, repo repository, name plumbing.ReferenceName, from, to plumbing.Hash) error {
	branch := branchName(name)
	switch {
	case !name.IsBranch() || name.Validate() != nil:
		return errors.New("this stand-in takes only branches")
	case repo.tip(branch) != from:
		return errors.New("failed to update ref")
	case (branch == defaultBranch && !from.IsZero() || slices.Contains(p.protected, branch)) && s.bot.role < Maintainer:
		return errors.New("pre-receive hook declined")
	case to.IsZero():
		delete(p.closes, branch)
		return repo.RemoveReference(name)
	}
	commits, contents, err := repo.objectsSince([]plumbing.Hash{to}, from, repo.tip(defaultBranch))
	for _, hash := range contents {
		if err == nil {
			err = repo.HasEncodedObject(hash)
		}
	}
	if err != nil {
		return fmt.Errorf("missing necessary objects: %w", err)
	}
	for _, hash := range commits {
		commit, err := object.GetCommit(repo, hash)
		if err == nil {
			err = s.checkRules(p.rules, branch, commit)
		}
		if err != nil {
			return err
		}
	}
	if err := repo.setTip(branch, to); err != nil {
		return err
	}
	if branch != defaultBranch {
		for _, commit := range slices.Backward(commits) {
			s.watchCommit(p, branch, commit.String(), repo.history[commit].message)
		}
	}
	return nil
}
