package attempt

import (
	"math"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/text/clip"
)

// The code in the first prompt is paid for in every turn, so it is held to about
// 6,000 tokens.
const (
	codeLimit     = 16 << 10
	testLimit     = 8 << 10
	sitesShown    = 6
	failingRadius = 30
	callerRadius  = 10
)

// Frames finds an event's code in the base.
type Frames interface {
	// SitesIn is nil unless the built copy in dir has source maps that fit the event.
	SitesIn(dir string, event *crash.Occurrence) []job.Site
	Outline() string
	Mentions(event *crash.Occurrence) string
}

// survey stands in for the excerpts. It reads the repository only if the prompt asks it to.
type survey struct {
	frames Frames
	event  *crash.Occurrence
}

func (s survey) Outline() string  { return s.frames.Outline() }
func (s survey) Mentions() string { return s.frames.Mentions(s.event) }

type excerpt struct {
	Site   job.Site
	Code   string
	radius int
}

type testFile struct{ Path, Code string }

func (b Briefing) excerpts(sites []job.Site) []excerpt {
	var excerpts []excerpt
	room, radius := codeLimit, failingRadius
	for _, site := range sites {
		if len(excerpts) == sitesShown ||
			slices.ContainsFunc(excerpts, func(shown excerpt) bool { return shown.holds(site) }) {
			continue
		}
		// A file too large to read is one that the fixer can still search.
		content, err := b.Source.ReadFile(site.Path)
		if err != nil {
			continue
		}
		code := clip.Middle(clip.Excerpt(string(content), site.Line-radius, site.Line+radius), codeLimit/2)
		if len(code) <= room {
			excerpts = append(excerpts, excerpt{Site: site, Code: code, radius: radius})
			room, radius = room-len(code), callerRadius
		}
	}
	return excerpts
}

func (e excerpt) holds(site job.Site) bool {
	return site.Path == e.Site.Path && max(site.Line-e.Site.Line, e.Site.Line-site.Line) <= e.radius
}

func (b Briefing) test(sites []job.Site) *testFile {
	// A file that ran in production is no test, whatever its name.
	var failing []string
	for _, site := range sites {
		failing = append(failing, site.Path)
	}
	for _, site := range sites {
		path := b.NearestTest(site.Path, failing...)
		if path == "" {
			continue
		}
		if content, err := b.Source.ReadFile(path); err == nil {
			return &testFile{Path: path, Code: clip.Middle(clip.Excerpt(string(content), 1, math.MaxInt), testLimit)}
		}
	}
	return nil
}
