package doctor

import (
	"context"
	"fmt"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/source/frames"
	"autofixd/internal/text/phrase"
	"autofixd/internal/wiring"
)

// examineProject has a nil confinement where the sandbox does not work.
func (d doctor) examineProject(
	ctx context.Context, sheet Sheet, project config.Project, confinement *sandbox.Confinement,
) {
	var errors []job.TrackedError
	reader, err := d.wiring.Tracker(project)
	listed := !sheet.Failed("sentry", err)
	if listed {
		errors, listed = sheet.Sentry(ctx, reader, project.Sentry, d.wiring.Now())
		sheet.Surroundings(ctx, reader, errors)
	}
	d.examineSignals(ctx, sheet, project)
	d.examineAgent(sheet, project, confinement)
	var record *forge.Record
	where, err := d.wiring.Forge(project, WantsReadOnly(project.Forge))
	if !sheet.Failed("forge", err) {
		record = sheet.Forge(ctx, where, project, d.wiring.Now())
	}
	token, err := d.wiring.SecretIfNamed(project.TokenEnv)
	if sheet.Failed("forge", err) {
		sheet.NotTried("repository", "forge")
		return
	}
	root, leave, err := d.rootFor(project)
	if sheet.Failed("work", err) {
		sheet.NotTried("repository", "work")
		return
	}
	defer func() { sheet.Failed("work", leave()) }()
	remote, err := d.wiring.Remote(project, token)
	sheet.Failed("push", err)
	pad, err := OpenScratchpad(ctx, d.wiring, root, remote, project.Base)
	if sheet.Failed("repository", err) {
		sheet.NotTried("test", "repository")
		return
	}
	base, tree := pad.base, pad.tree
	sheet.OK("repository",
		fmt.Sprintf("%s is at %.8s, with %s", base.Branch, base.Commit, phrase.Count(len(tree.Files()), "file")))
	if record != nil {
		sheet.Push(ctx, where, wiring.Manners(project).For(pad.mirror, record.Email), project, base)
	}
	if listed {
		sheet.Frames(ctx, reader, errors, frames.NewMapper(tree, wiring.Mapping(project)))
	} else {
		sheet.NotTried("frames", "sentry")
	}
	if confinement == nil {
		sheet.NotTried("test", "sandbox")
		return
	}
	pad.Try(ctx, sheet, project)
}

func (d doctor) examineSignals(ctx context.Context, sheet Sheet, project config.Project) {
	works := true
	readings := d.wiring.Signals(project).Read(progress.WithRecorder(ctx, func(failure progress.Event) {
		works = false
		sheet.Warn("signals", strings.TrimSuffix(failure.Text, ": "),
			"Make its command work on this host, from the config's folder, or remove it.")
	}))
	if works && len(readings) > 0 {
		sheet.OK("signals", phrase.Count(len(readings), "signal")+" can be read")
	}
}

func (d doctor) examineAgent(sheet Sheet, project config.Project, confinement *sandbox.Confinement) {
	agent := d.wiring.Agent(project)
	if agent == nil {
		return
	}
	state := wiring.CheckAgent(agent)
	if confinement != nil {
		state.Err = wiring.AgentReady(agent, *confinement)
	}
	if !sheet.Failed("agent", state.Err) {
		sheet.OK("agent", fmt.Sprintf("%s is installed at %s, and signed in with %s", project.Agent.Name,
			state.Program, state.SignedInWith))
	}
}
