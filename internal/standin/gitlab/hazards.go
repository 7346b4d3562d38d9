package gitlab

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Hazard is something in the bot's text that GitLab would have acted on. The
// stand-in only takes note.
type Hazard struct {
	Kind HazardKind
	// Where names the issue, merge request or commit; Text is what would act.
	Where, Text string
}

// HazardKind is what would have happened.
type HazardKind string

// The kinds of hazard.
const (
	QuickAction HazardKind = "quick action"
	Mention     HazardKind = "mention"
	// Closing is any closing phrase but a line such as "Closes #1", for a bot's
	// issue, or "Fixes SHOP-3". MergeRequest.Closes has those too.
	Closing     HazardKind = "closing reference"
	SkipCI      HazardKind = "skip ci"
	RemoteImage HazardKind = "remote image"
	// DraftCommit is a commit that turns its merge request into a draft.
	DraftCommit HazardKind = "draft commit"
)

var (
	deliberateClosing = regexp.MustCompile(`(?m)^(?:Closes #(\d+)|Fixes [A-Z0-9_-]+(?:,? [A-Z0-9_-]+)*)\.?$`)
	draftCommit       = regexp.MustCompile(`(?i)^(?:draft:|\[draft\]|\(draft\)|fixup!|squash!)`)
)

// Hazards returns every hazard that came through the API or a push, in order.
func (s *Server) Hazards() []Hazard {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.hazards)
}

func (s *Server) report(kind HazardKind, where string, texts []string) {
	for _, text := range texts {
		s.hazards = append(s.hazards, Hazard{kind, where, text})
	}
}

// watch reports what acts wherever it is written.
func (s *Server) watch(where string, effects Effects) {
	s.report(QuickAction, where, effects.QuickActions)
	s.report(Mention, where, effects.Mentions)
	s.report(RemoteImage, where, effects.Images)
}

func (s *Server) watchMergeRequest(p *project, request *MergeRequest) {
	where := fmt.Sprintf("%s!%d", p.path, request.Number)
	title := ReadTitle(request.Title)
	s.watch(where+" title", title)
	s.report(Closing, where+" title", title.Closes)
	s.report(SkipCI, where+" title", title.SkipsCI)
	s.watch(where, Read(request.Description))
	s.report(Closing, where, s.strayClosings(p, request.Description))
}

func (s *Server) watchCommit(p *project, branch, hash, text string) {
	where := fmt.Sprintf("%s@%.8s", p.path, hash)
	effects := ReadTitle(text)
	s.watch(where, effects)
	s.report(SkipCI, where, effects.SkipsCI)
	s.report(Closing, where, s.strayClosings(p, text))
	s.report(DraftCommit, where, draftCommit.FindAllString(text, 1))
	p.closes[branch] = append(p.closes[branch], effects.Closes...)
	if request := p.openFrom(branch); request != nil && request.Base == defaultBranch {
		request.addCloses(effects.Closes)
	}
}

func (s *Server) strayClosings(p *project, text string) []string {
	return closings(deliberateClosing.ReplaceAllStringFunc(text, func(line string) string {
		digits := deliberateClosing.FindStringSubmatch(line)[1]
		number, _ := strconv.Atoi(digits)
		if issue, err := numbered(p.issues, number); digits != "" && (err != nil || !s.wasBot(issue.Author)) {
			return line
		}
		return ""
	}))
}

func (s *Server) wasBot(username string) bool { return username == ghost || s.userNamed(username).bot }
