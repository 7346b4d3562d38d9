package attempt

import (
	"math"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/prompts"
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

// Source is the base commit.
type Source interface {
	ReadFile(path string) ([]byte, error)
}

// Briefing writes the fixer's prompts. The first holds all that the fixer would
// otherwise spend its first turns looking for.
type Briefing struct {
	Prompts     *prompts.Set
	Source      Source
	NearestTest func(path string) string
	Commands    job.Commands
	Services    []job.Service
	// Rules say what a change may not touch.
	Rules string
}

type taskInput struct {
	Task     job.Task
	Excerpts []excerpt
	Test     *testFile
	Commands job.Commands
	Services []string
	Rules    string
}

type excerpt struct {
	Site   job.Site
	Code   string
	radius int
}

type testFile struct{ Path, Code string }

func (b Briefing) task(task job.Task) (string, error) {
	input := taskInput{
		Task: task, Excerpts: b.excerpts(task.Sites), Test: b.test(task.Sites), Commands: b.Commands, Rules: b.Rules,
	}
	for _, service := range b.Services {
		input.Services = append(input.Services, service.Name)
	}
	if task.Revision != nil {
		return b.Prompts.Render("revise", input)
	}
	return b.Prompts.Render("task", input)
}

func (b Briefing) repair(reasons []job.Reason) (string, error) {
	return b.Prompts.Render("repair", reasons)
}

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
	for _, site := range sites {
		path := b.NearestTest(site.Path)
		if path == "" {
			continue
		}
		if content, err := b.Source.ReadFile(path); err == nil {
			return &testFile{Path: path, Code: clip.Middle(clip.Excerpt(string(content), 1, math.MaxInt), testLimit)}
		}
	}
	return nil
}
