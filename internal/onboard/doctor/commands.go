package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/workspace"
)

// quotedOutput bounds a command's output in a warning, in bytes.
const quotedOutput = 1200

// Fared is how a project's commands did on the base.
type Fared struct {
	Faults []Fault
	// Tally is nil unless results were read for each test.
	Tally *job.Tally
}

// Fault is a step that does not pass, with what it printed.
type Fault struct{ Step, Output string }

func (f *Fared) add(run verify.BaseRun) {
	f.Tally = run.Tally
	// Failures has the output of only the first few.
	if len(run.Red) > 0 {
		run.Failures = "Red: " + strings.Join(run.Red, ", ") + "\n\n" + run.Failures
	}
	if output := strings.TrimSpace(cmp.Or(run.Failures, run.Complaint) + "\n" + run.Refusal); output != "" {
		f.Faults = append(f.Faults, Fault{run.Step, output})
	} else if run.Broken != nil {
		f.Faults = append(f.Faults, Fault{run.Step, run.Broken.Error()})
	}
}

// faultOf has more of the output than a problem's message does.
func faultOf(step string, err error) Fault {
	if broken, ok := errors.AsType[*workspace.Broken](err); ok {
		return Fault{step, broken.Output}
	}
	return Fault{step, err.Error()}
}

// Commands runs the project's own commands on the base, in the sandbox. setUp runs setup.
func (s Sheet) Commands(
	ctx context.Context, tree *vcs.Tree,
	setUp func(context.Context) (*workspace.Prepared, error), settings verify.Settings,
) (fared Fared) {
	commands, started := settings.Commands, time.Now()
	prepared, err := setUp(ctx)
	if s.Failed("setup", err) {
		s.NotTried("test", "setup")
		return Fared{Faults: []Fault{faultOf("setup", err)}}
	}
	settings.Missing = prepared.Missing()
	for _, missing := range settings.Missing {
		s.Warn("repository", missing.Lack(), missing.Remedy)
	}
	if commands.Setup != "" {
		s.OK("setup", passes(commands.Setup, time.Since(started)))
	}
	ran, repo := true, tree.FS()
	_, rewritten := prepared.Byproducts().Names()
	err = verify.Try(ctx, prepared, tree, settings, func(run verify.BaseRun) {
		ran = ran && run.Broken == nil
		s.baseRun(run, settings)
		s.manySkips(run)
		before := rewritten
		_, rewritten = prepared.Byproducts().Names()
		if run.Step == "lint" {
			s.rewritingLint(repo, commands, slices.DeleteFunc(slices.Clone(rewritten), func(name string) bool {
				return slices.Contains(before, name)
			}))
		}
		fared.add(run)
	})
	if s.Failed("services", err) {
		s.NotTried("test", "services")
		return Fared{Faults: []Fault{faultOf("services", err)}}
	}
	if commands.Test == "" {
		s.Warn("test", "the project has no test command, so no fix can be proven", "Set test in the config.")
	}
	s.lackingChecks(repo, commands)
	if ran {
		s.leftovers(prepared.Byproducts())
	}
	return fared
}

func passes(command string, took time.Duration) string {
	return fmt.Sprintf("%s passes in %s", brief(command), rounded(took))
}

// entersEnvironment is a first line that would give each of a project's commands the same name.
var entersEnvironment = regexp.MustCompile(`^(?:\.|source) \S+ &&\n`)

// brief names a command by its first line.
func brief(command string) string {
	const longest = 80
	first, rest, several := strings.Cut(entersEnvironment.ReplaceAllString(strings.TrimSpace(command), ""), "\n")
	name := "`" + clip.Line(strings.TrimSuffix(first, "&&"), longest) + "`"
	if several {
		name += " (and " + phrase.Count(strings.Count(rest, "\n")+1, "more line") + ")"
	}
	return name
}

func rounded(took time.Duration) string {
	if took < time.Minute {
		return fmt.Sprintf("%.1fs", took.Seconds())
	}
	return took.Round(time.Second).String()
}

func (s Sheet) baseRun(run verify.BaseRun, settings verify.Settings) {
	fails := fmt.Sprintf("%s fails on the base after %s", brief(run.Command), rounded(run.Took))
	output := ":\n" + clip.Middle(run.Complaint, quotedOutput)
	switch {
	case s.Failed(run.Step, run.Broken):
		if run.Step == "build" {
			s.NotTried("test", "build")
		}
		return
	case run.Step == "lint" && run.Complaint != "":
		s.Warn("lint", fails+", so a fix would be a Draft"+output,
			"Make it pass in a fresh clone with no network, after setup; or remove lint from the config.")
	case len(run.Red) > 0:
		s.Warn("test", fails+", in "+list(run.Red),
			"A red test guards nothing, so a fix near one is a Draft. Give them what they lack in setup, "+
				"services or env, "+
				"or list them under known_failures.")
	case run.Complaint != "":
		s.Warn("test", fails+output,
			"Make it pass in a fresh clone with no network; what it lacks belongs in setup, services or env.")
	case run.Tally != nil && run.Tally.Failed > 0:
		s.OK("test", fmt.Sprintf("%s has only known failures, in %s", brief(run.Command), rounded(run.Took)))
	default:
		s.OK(run.Step, passes(run.Command, run.Took))
	}
	if run.Refusal != "" {
		s.WarnInSentences(run.Step, run.Refusal)
	}
	switch tally := run.Tally; {
	case run.Step != "test":
	case tally != nil:
		s.OK("test", fmt.Sprintf("results are read per test, from %s: %d passed, %d failed, %d skipped",
			list(run.Runners), tally.Passed, tally.Failed, tally.Skipped))
	case len(settings.JUnit) > 0:
		s.Warn("test", "only the exit code is read, since no file matches junit: "+list(settings.JUnit),
			"Set junit to the path of the report that the command writes, relative to the folder that it runs in.")
	default:
		s.Warn("test", "only the exit code is read, so a removed or skipped test would go unseen",
			"Have the command write a JUnit report, and set junit to its path.")
	}
}

func (s Sheet) leftovers(byproducts vcs.Byproducts) {
	created, rewritten := byproducts.Names()
	if len(created) > 0 {
		s.Warn("leftovers", "the commands leave files that git does not ignore: "+list(created),
			"autofixd keeps them out of a fix. Add them to .gitignore.")
	}
	if len(rewritten) > 0 {
		s.Warn("leftovers", "the commands change tracked files: "+list(rewritten),
			"autofixd keeps those changes out of a fix. Commit them, or use commands that only check.")
	}
	if len(created)+len(rewritten) == 0 {
		s.OK("leftovers", "the commands leave nothing that git does not ignore")
	}
}
