package detect

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/onboard/ci"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

// pipeline is what can be taken from the CI's jobs for the project in dir.
type pipeline struct {
	repo fs.FS
	dir  string
	// taken are the statements of the jobs that have a check that can run.
	taken []statement
	// sharedInstalls are those of jobs that only install, for later jobs to use through a cache.
	sharedInstalls []statement
	leftOut        []LeftOut
	services       []server
	toolchains     []Toolchain
	packages       []string
	// serviceEnv is how the tests reach the services, for when the tests come from the manifests.
	serviceEnv ci.Variables
}

var (
	aptInstall   = regexp.MustCompile(`(?m)^(?:sudo )?apt(?:-get)? (?:-\S+ )*install (.*)`)
	debianName   = regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]+$`)
	startsServer = regexp.MustCompile(`(?:systemctl start|service) (postgresql|mysql|redis)`)
	coverageJob  = regexp.MustCompile(`(?i)coverage|coveralls|codecov`)
)

func readPipeline(repo fs.FS, dir string, jobs []ci.Job) *pipeline {
	p := &pipeline{repo: repo, dir: dir}
	// A job that measures coverage mostly repeats another's tests, so it comes last.
	measures := func(job ci.Job) int { return min(1, len(coverageJob.FindString(job.Workflow+" "+job.Name))) }
	slices.SortStableFunc(jobs, func(a, b ci.Job) int { return measures(a) - measures(b) })
	for _, job := range jobs {
		from := fmt.Sprintf("%s, job %s", job.File, job.Name)
		statements := p.statementsOf(job, from)
		switch {
		case job.Skip != "":
			p.leaveOut(from, job.Skip)
		case has(statements, releases):
			p.leaveOut(from, ci.Releases)
		case !p.concernsProject(statements):
		case slices.ContainsFunc(job.Steps, checksOutAside):
			p.leaveOut(from, "it puts the repository in a folder beside others")
		case !has(statements, tests) && slices.ContainsFunc(job.Steps, downloadsArtifact):
			p.leaveOut(from, "it works on the files of another job")
		case measures(job) > 0 && has(p.taken, tests) && has(statements, tests):
			p.leaveOut(from, "it runs the tests again, for their coverage")
		default:
			p.take(job, from, statements)
		}
	}
	if len(p.taken) > 0 && !has(p.taken, installs) {
		p.taken = append(p.sharedInstalls, p.taken...)
	}
	p.leftOut = distinct(p.leftOut)
	return p
}

func checksOutAside(step ci.Step) bool {
	return step.Action == "actions/checkout" && step.With.Get("repository") == "" &&
		path.Clean(step.With.Get("path")) != "."
}

func downloadsArtifact(step ci.Step) bool {
	return strings.HasSuffix(step.Action, "/download-artifact")
}

func has(statements []statement, wanted kind) bool {
	return slices.ContainsFunc(statements, func(s statement) bool { return s.kind == wanted })
}

func (p *pipeline) leaveOut(what, why string) {
	p.leftOut = append(p.leftOut, LeftOut{clip.Line(what, longestName), why})
}

const longestName = 160

func (p *pipeline) statementsOf(job ci.Job, from string) []statement {
	var split splitter
	for _, step := range job.Steps {
		if step.Action != "" {
			step.Script = scriptOf(step)
		}
		split.add(step)
	}
	for i := range split.found {
		s := &split.found[i]
		s.from = from
		s.classify(folder{p.repo, s.dir}.behind(s.calls, 0))
		if _, secret := redact.FindCredential(s.line); secret {
			s.line, s.kind = strings.Fields(s.calls + " …")[0], needsValue
		}
		var env ci.Variables
		for _, variable := range s.env {
			if _, secret := redact.FindCredential(variable.Value); !secret {
				env = append(env, onLoopback(variable, job.Services))
			}
		}
		s.env = env
	}
	return split.found
}

// concernsProject is false for a job that checks another part of a monorepo.
func (p *pipeline) concernsProject(statements []statement) bool {
	return p.dir == "." || slices.ContainsFunc(statements, func(s statement) bool {
		return s.kind.isCheck() && (strings.HasPrefix(s.dir+"/", p.dir+"/") || strings.Contains(s.line, p.dir))
	})
}

func (p *pipeline) take(job ci.Job, from string, statements []statement) {
	for _, action := range checkingActions(job, len(statements) > 0) {
		p.leaveOut(fmt.Sprintf("%s (%s)", action, from), "it is an action, which runs only in the pipeline")
	}
	hasTests := slices.ContainsFunc(statements, func(s statement) bool { return s.purpose == tests })
	if hasTests {
		p.takeServices(job, from, statements)
	}
	named := len(p.leftOut)
	usable := p.usable(from, statements)
	p.taken = append(p.taken, usable...)
	switch {
	case len(usable) > 0 || hasTests && len(job.Services) > 0:
		p.takeNeeds(job, from, statements)
	case len(p.leftOut) > named:
	case has(statements, prepares):
		p.leaveOut(from, "none of its commands is known to be a check")
	default:
		p.sharedInstalls = append(p.sharedInstalls, only(statements, installs)...)
	}
}

func only(statements []statement, wanted kind) []statement {
	return slices.DeleteFunc(slices.Clone(statements), func(s statement) bool { return s.kind != wanted })
}

// takeNeeds notes the toolchains and packages of a job, and the variables that cannot be had.
func (p *pipeline) takeNeeds(job ci.Job, from string, statements []statement) {
	var withheld []string
	for _, step := range job.Steps {
		if step.Script != "" {
			withheld = append(withheld, step.Withheld...)
		}
	}
	if len(withheld) > 0 {
		p.leaveOut(fmt.Sprintf("the variables %s (%s)", strings.Join(distinct(withheld), ", "), from),
			"only the pipeline has their values; if a check needs one, give it a made-up value under env")
	}
	if toolchain, ok := toolchainOfImage(job.Image); ok {
		p.toolchains = append(p.toolchains, toolchain)
	}
	for _, step := range job.Steps {
		if toolchain, ok := toolchainOfAction(step); ok {
			p.toolchains = append(p.toolchains, toolchain)
		}
	}
	for _, s := range statements {
		for _, install := range aptInstall.FindAllStringSubmatch(s.calls, -1) {
			p.packages = append(p.packages, slices.DeleteFunc(strings.Fields(install[1]), func(word string) bool {
				return !debianName.MatchString(word)
			})...)
		}
	}
}

// usable returns a job's checks that can run, with what comes before them, and names the others.
func (p *pipeline) usable(from string, statements []statement) (kept []statement) {
	cannotRun := slices.IndexFunc(statements, func(s statement) bool { return s.kind.whyNot() != "" })
	if cannotRun >= 0 && !has(statements, lints) && !has(statements, tests) {
		// It builds only in order to start or ship something.
		p.leaveOut(from, statements[cannotRun].kind.whyNot())
		return nil
	}
	var inContainers bool
	for _, s := range statements {
		inContainers = inContainers || s.kind == needsContainer
		if s.kind == tests && inContainers {
			s.kind = needsContainer
		}
		switch why := s.kind.whyNot(); {
		case why == "" && s.kind != hostOnly:
			kept = append(kept, s)
		case why != "" && s.purpose != installs && s.purpose != arrangesFiles:
			line := strings.ReplaceAll(s.line, "${"+fromPipeline+"}", "…")
			p.leaveOut(fmt.Sprintf("`%s` (%s)", clip.Line(line, longestName/2), from), why)
		}
	}
	// A build after the last check is a check itself. Whatever else stands there only reports.
	last := lastIndex(kept, func(s statement) bool { return s.kind.isCheck() })
	for i := last + 1; i < len(kept); i++ {
		if kept[i].kind == builds {
			kept[i].kind, last = lints, i
		}
	}
	kept = kept[:last+1]
	// What comes before an install may be needed by it.
	for i := range max(0, lastIndex(kept, func(s statement) bool { return s.kind == installs })) {
		if kept[i].kind == builds || kept[i].kind == prepares {
			kept[i].kind = installs
		}
	}
	return kept
}

func lastIndex(statements []statement, matches func(statement) bool) int {
	for i, s := range slices.Backward(statements) {
		if matches(s) {
			return i
		}
	}
	return -1
}

func (p *pipeline) takeServices(job ci.Job, from string, statements []statement) {
	services := job.Services
	for _, s := range statements {
		if started := startsServer.FindStringSubmatch(s.calls); started != nil {
			services = append(services, ci.Service{Image: started[1]})
		}
		if s.purpose == tests && len(services) > 0 {
			p.serviceEnv = shareable(s.env.With(p.serviceEnv...))
		}
	}
	for _, service := range services {
		found, ok := serverFor(service)
		switch {
		case !ok:
			p.leaveOut(fmt.Sprintf("the service %s (%s)", cmp.Or(service.Image, "without an image"), from),
				"only PostgreSQL, MySQL and Redis are known; add it under services")
		case !slices.ContainsFunc(p.services, func(other server) bool { return other.Name == found.Name }):
			p.services = append(p.services, found)
		}
	}
}
