package workspace

import (
	"context"
	"errors"

	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

var errPathInUse = errors.New("another copy of the workspace is in use")

// Clean calls use with a clean copy that has files applied, in a new sandbox
// with fresh services. Nothing done there outlasts it. An open Copy waits meanwhile.
func (p *Prepared) Clean(ctx context.Context, files []job.FileChange, use func(job.Workspace) error) error {
	return p.withCleanCopy(ctx, files, func(in *box) error { return use(in.forChecks()) })
}

// Base is Clean with no files, for running the project's commands on the base.
// What they create or change is remembered, so that Stage leaves it out, and
// later copies start with their compilers' caches.
func (p *Prepared) Base(ctx context.Context, use func(job.Workspace) error) error {
	return p.withCleanCopy(ctx, nil, func(in *box) error {
		files := p.worktree()
		defer files.close()
		workspace := in.forChecks()
		workspace.Shell = observingShell{workspace.Shell, p, files}
		if err := use(workspace); err != nil {
			return err
		}
		if err := in.close(); err != nil {
			return err
		}
		return vcs.DiskProblem(p.keepBuildCaches())
	})
}

func (p *Prepared) withCleanCopy(ctx context.Context, files []job.FileChange, use func(*box) error) (err error) {
	if p.checking {
		return errPathInUse
	}
	p.checking = true
	defer func() { p.checking = false }()
	if fixer := p.fixer; fixer != nil {
		if err := fixer.park(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, fixer.bringBack(ctx)) }()
	}
	clean, err := p.openCopy(ctx, files)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.closeCopy(clean)) }()
	return use(clean)
}

// observingShell saves the byproducts after each command, not at the end: one
// command may undo another's, and a caller may cache a result and then be killed.
type observingShell struct {
	shell    job.Shell
	prepared *Prepared
	files    worktree
}

func (s observingShell) Run(ctx context.Context, command job.Command) (job.Output, error) {
	output, err := s.shell.Run(ctx, command)
	if err != nil {
		return output, err
	}
	p := s.prepared
	made, err := s.files.Snapshot(ctx)
	if err != nil {
		return output, err
	}
	p.record.Byproducts = p.record.Byproducts.With(made)
	return output, p.save()
}
