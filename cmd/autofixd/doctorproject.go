package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/doctor"
	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/sentry"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
)

// examineProject has a nil confinement where the sandbox does not work.
func (a *app) examineProject(ctx context.Context, sheet doctor.Sheet, project config.Project, confinement *sandbox.Report) {
	var errors []job.Error
	reader, err := a.wireSentry(project)
	listed := !sheet.Failed("sentry", err)
	if listed {
		errors, listed = sheet.Sentry(ctx, reader, project.Sentry, a.now())
	}
	a.examineSignals(ctx, sheet, project)
	a.examineAgent(sheet, project, confinement)
	if where, err := a.wireForge(project, doctor.WantsReadOnly(project.Forge)); !sheet.Failed("forge", err) {
		sheet.Forge(ctx, where, project, a.now())
	}
	token, err := a.secretIfNamed(project.TokenEnv)
	if sheet.Failed("forge", err) {
		sheet.NotTried("repository", "forge")
		return
	}
	scratch, err := doctor.Scratch(a.config.WorkDir)
	if sheet.Failed("work", err) {
		sheet.NotTried("repository", "work")
		return
	}
	defer func() { sheet.Failed("work", vcs.DiskProblem(workspace.Remove(scratch))) }()
	mirror, base, tree, err := fetchBase(ctx, scratch, a.remoteOf(project, token), project.Base)
	if sheet.Failed("repository", err) {
		sheet.NotTried("test", "repository")
		return
	}
	sheet.OK("repository", fmt.Sprintf("%s is at %.8s, with %s", base.Branch, base.Commit, job.Count(len(tree.Files()), "file")))
	if listed {
		sheet.Frames(ctx, reader, errors, sentry.NewMapper(tree, mapping(project)))
	} else {
		sheet.NotTried("frames", "sentry")
	}
	if confinement == nil {
		sheet.NotTried("test", "sandbox")
		return
	}
	shop := workshop{app: a, settings: project, adjust: func(settings *workspace.Settings) { settings.Root = scratch }}
	setUp := func(ctx context.Context) (*workspace.Prepared, error) { return shop.setUp(ctx, mirror, base) }
	sheet.Commands(ctx, tree, setUp, shop.checks())
}

func fetchBase(ctx context.Context, root string, from vcs.Remote, branch string) (mirror *vcs.Mirror, base job.Base, tree *vcs.Tree, err error) {
	if mirror, err = vcs.OpenMirror(filepath.Join(root, workspace.MirrorFolder), from); err == nil {
		base, err = mirror.Fetch(ctx, branch)
	}
	if err == nil {
		tree, err = mirror.Tree(base.Commit)
	}
	return mirror, base, tree, err
}

func (a *app) examineSignals(ctx context.Context, sheet doctor.Sheet, project config.Project) {
	works := true
	readings := a.signals(project).Read(job.WithRecorder(ctx, func(failure job.Event) {
		works = false
		sheet.Warn("signals", strings.TrimSuffix(failure.Text, ": "), "Make its command work on this host, from the config's folder, or remove it.")
	}))
	if works && len(readings) > 0 {
		sheet.OK("signals", job.Count(len(readings), "signal")+" can be read")
	}
}

func (a *app) examineAgent(sheet doctor.Sheet, project config.Project, confinement *sandbox.Report) {
	agent := a.newAgent(project)
	if agent == nil {
		return
	}
	state := checkAgent(agent)
	if confinement != nil {
		state.err = workshop{models: models{agent: agent}, confinement: *confinement}.agentReady()
	}
	if !sheet.Failed("agent", state.err) {
		sheet.OK("agent", fmt.Sprintf("%s is installed at %s, and signed in with %s", project.Agent.Name, state.Program, state.SignedInWith))
	}
}
