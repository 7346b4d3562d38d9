package byhand

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/attempt"
	"autofixd/internal/checkout"
	"autofixd/internal/installed"
	"autofixd/internal/job"
	"autofixd/internal/sentry"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
)

func (r *run) attempt(ctx context.Context) error {
	job.Recordf(ctx, job.EventStep, "Copying %s", r.Source.Root)
	for _, choice := range r.Choices {
		job.Recordf(ctx, job.EventNote, "%s", choice)
	}
	contents, err := r.Source.List(ctx, r.Rules)
	if err != nil {
		return err
	}
	if err := r.snapshot(ctx, contents.Files); err != nil {
		return err
	}
	steps, err := r.prepare(ctx, contents)
	if err != nil {
		return job.BrokenProject{Err: err}
	}
	// No branch is made, so only the throwaway .git is on one.
	task := r.result.Task
	task.Branch = task.Base.Branch
	steps.KeepUnfinished = true
	done, err := steps.Run(ctx, task, r.keep)
	r.result.Fix.Ending = done.Fix.Ending
	if err != nil {
		return err
	}
	if r.result.Verdict = done.Verdict; !done.Fix.Change.Empty() {
		r.result.Verdict.Add(r.objections...)
	}
	return r.keep(done.Fix)
}

// snapshot makes the checkout, as it is now, the task's base.
func (r *run) snapshot(ctx context.Context, files []string) (err error) {
	if r.mirror, err = vcs.OpenMirror(filepath.Join(r.root, workspace.MirrorFolder), vcs.Remote{URL: r.Source.Root}); err != nil {
		return err
	}
	task := &r.result.Task
	err = r.mirror.Receive(func(gitDir string) (err error) {
		task.Base, err = r.Source.Snapshot(ctx, gitDir, files, r.Now())
		return err
	})
	if err != nil {
		return err
	}
	tree, err := r.mirror.Tree(task.Base.Commit)
	if err != nil {
		return err
	}
	task.Parent, task.Sites = task.Base.Commit, sentry.NewMapper(tree, r.Mapping).Sites(task.Error.Latest)
	return nil
}

func (r *run) prepare(ctx context.Context, contents checkout.Contents) (attempt.Attempt, error) {
	found := installed.Find(ctx, r.Source, contents, filepath.Clean(r.Mapping.Dir), workspace.PlaceIn(r.root), r.Environ)
	if len(found.Names) > 0 {
		job.Recordf(ctx, job.EventNote, "dependencies: %s", strings.Join(found.Names, ", "))
	}
	defer func() { r.objections = found.Objections }()
	return r.Prepare(ctx, r.mirror, r.result.Task.Base, func(settings *workspace.Settings) {
		settings.Root, settings.Install = r.root, found.Install
		settings.Env, settings.Read = slices.Concat(found.Env, settings.Env), slices.Concat(found.Read, settings.Read)
		// The checkout may lie under a path that commands can read, such as /usr/src.
		settings.Deny = slices.Concat(r.Rules.Private, []string{r.Source.Root, r.WorkDir})
	})
}

// keep saves the patch each time that the change is staged.
func (r *run) keep(fix job.Fix) (err error) {
	earlier := r.result.PatchPath
	r.result.Fix, r.result.PatchPath = fix, ""
	if !fix.Change.Empty() {
		r.result.PatchPath, err = r.Store.SaveFile(r.record, patchFile, fix.Change.Patch)
	} else if earlier != "" {
		err = os.Remove(earlier)
	}
	return err
}
