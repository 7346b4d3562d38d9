package localfix

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/attempt"
	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/localfix/installed"
	"autofixd/internal/run/progress"
	"autofixd/internal/source/frames"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/workspace"
)

func (t *try) attempt(ctx context.Context) error {
	progress.Recordf(ctx, progress.Step, "Copying %s", t.fix.Source.Root)
	for _, choice := range t.fix.Choices {
		progress.Recordf(ctx, progress.Info, "%s", choice)
	}
	contents, err := t.fix.Source.List(ctx, t.fix.Rules)
	if err != nil {
		return err
	}
	if err := t.snapshot(ctx, contents.Files); err != nil {
		return err
	}
	steps, err := t.prepare(ctx, contents)
	if err != nil {
		return job.BrokenProject{Err: err}
	}
	// No branch is made, so only the throwaway .git is on one.
	task := t.result.Task
	task.Branch = task.Base.Branch
	steps.KeepUnfinished = true
	done, err := steps.Run(ctx, task, t.keep)
	t.result.Fix.Ending = done.Fix.Ending
	if err != nil {
		return err
	}
	t.result.Verdict = done.Verdict
	if !done.Fix.Change.Empty() {
		t.result.Verdict.Add(t.objections...)
	}
	err = t.keep(done.Fix)
	evidence := &t.result.Verdict.Evidence
	evidence.Reproduce = verify.ReproduceWithPatch(*evidence, t.fix.Source.Root, t.result.PatchPath)
	return err
}

// snapshot makes the checkout, as it is now, the task's base.
func (t *try) snapshot(ctx context.Context, files []string) (err error) {
	t.mirror, err = vcs.OpenMirror(filepath.Join(t.root, workspace.MirrorFolder), vcs.Remote{URL: t.fix.Source.Root})
	if err != nil {
		return err
	}
	task := &t.result.Task
	err = t.mirror.Receive(func(gitDir string) (err error) {
		task.Base, err = t.fix.Source.Snapshot(ctx, gitDir, files, t.fix.Runner.Now())
		return err
	})
	if err != nil {
		return err
	}
	tree, err := t.mirror.Tree(task.Base.Commit)
	if err != nil {
		return err
	}
	task.Parent, task.Sites = task.Base.Commit, frames.NewMapper(tree, t.fix.Mapping).Sites(task.Error.Latest)
	return nil
}

func (t *try) prepare(ctx context.Context, contents checkout.Contents) (attempt.Attempt, error) {
	found := installed.Find(ctx, t.fix.Source, contents, filepath.Clean(t.fix.Mapping.Dir), workspace.PlaceIn(t.root),
		t.fix.Environ)
	if len(found.Names) > 0 {
		progress.Recordf(ctx, progress.Info, "dependencies: %s", strings.Join(found.Names, ", "))
	}
	defer func() { t.objections = found.Objections }()
	return t.fix.Prepare(ctx, t.mirror, t.result.Task.Base, func(settings *workspace.Settings) {
		settings.Root, settings.Install = t.root, found.Install
		settings.Shelves = append([]string{t.fix.Shelf.Dir}, t.fix.Lenders...)
		settings.Env, settings.Read = slices.Concat(found.Env, settings.Env), slices.Concat(found.Read, settings.Read)
		// The checkout may lie under a path that commands can read, such as /usr/src.
		settings.Deny = slices.Concat(t.fix.Rules.Private, []string{t.fix.Source.Root, t.fix.WorkDir})
	})
}

// keep saves the patch each time that the change is staged.
func (t *try) keep(fix job.Fix) (err error) {
	earlier := t.result.PatchPath
	t.result.Fix, t.result.PatchPath = fix, ""
	if !fix.Change.Empty() {
		t.result.PatchPath, err = t.fix.Runner.Store.SaveFile(t.record, patchFile, fix.Change.Patch)
	} else if earlier != "" {
		err = os.Remove(earlier)
	}
	return err
}
