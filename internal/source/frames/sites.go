package frames

import (
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

const (
	// maxSites bounds the frames of one event that are compared with their files.
	maxSites = 100
	// maxGuesses bounds those whose source is searched for.
	maxGuesses = 30
)

// Sites gives the frames that are in the repository, each line once, from the
// root cause's failing frame outwards. For a frame in a built file it guesses.
func (m *Mapper) Sites(occurrence *crash.Occurrence) []job.Site {
	if occurrence == nil {
		return nil
	}
	return m.newSearch().sites(occurrence, nil)
}

// position tells a frame from the others of its event.
type position struct {
	path, module string
	line, column int
}

func positionOf(frame crash.Frame) position {
	return position{frame.Path(), frame.Module, frame.Line, frame.Column}
}

// search is the work on one event.
type search struct {
	*Mapper
	sources           map[string]*sourceFile
	compared, guesses int
}

func (m *Mapper) newSearch() *search { return &search{Mapper: m, sources: map[string]*sourceFile{}} }

// sites takes the place of a frame from known where that has it, be it none.
func (s *search) sites(occurrence *crash.Occurrence, known map[position]job.Site) []job.Site {
	var sites []job.Site
	seen := map[position]bool{}
	for _, stack := range occurrence.Stacks() {
		for _, frame := range slices.Backward(stack) {
			at := positionOf(frame)
			if seen[at] || s.compared == maxSites {
				continue
			}
			seen[at] = true
			site, decided := known[at]
			if !decided {
				site = s.site(frame)
			}
			listed := func(other job.Site) bool { return other.Path == site.Path && other.Line == site.Line }
			if site.Path != "" && !slices.ContainsFunc(sites, listed) {
				sites = append(sites, site)
			}
		}
	}
	return sites
}

// site has no path for a frame that is not in the repository.
func (s *search) site(frame crash.Frame) job.Site {
	if file, trust := s.find(frame); file != "" {
		s.compared++
		if trust.holds(frame, s.source(file)) {
			return s.siteIn(file, frame)
		}
	}
	if !s.isOwnScript(frame) || s.guesses == maxGuesses {
		return job.Site{}
	}
	s.guesses++
	return s.guess(frame)
}

func (s *search) siteIn(file string, frame crash.Frame) job.Site {
	line, drift := s.source(file).locate(frame)
	return job.Site{Path: file, Line: line, Function: frame.Function, Drift: drift}
}

func (s *search) source(file string) *sourceFile {
	if s.sources[file] == nil {
		s.sources[file] = newSourceFile(s.read(file))
	}
	return s.sources[file]
}
