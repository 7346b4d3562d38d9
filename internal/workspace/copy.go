package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
)

// Copy is a fixer's own copy of the project.
type Copy struct {
	prepared *Prepared
	box      *box
	files    worktree
	// atStart is what setup, the services and build had made before the fixer began.
	atStart vcs.Byproducts
	staged  job.Change
	parked  bool
}

// Open returns a copy on branch, with its services running and build already
// run. Only one can be open.
func (p *Prepared) Open(ctx context.Context, branch string) (*Copy, error) {
	if p.fixer != nil || p.checking {
		return nil, errPathInUse
	}
	if err := p.emptyCaseDir(); err != nil {
		return nil, err
	}
	box, err := p.openCopy(ctx, nil, p.path(caseDir))
	if err != nil {
		_ = removeAll(p.path(caseDir))
		return nil, err
	}
	c := &Copy{prepared: p, box: box, files: p.worktree()}
	p.fixer = c
	if err := c.begin(ctx, branch); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Copy) begin(ctx context.Context, branch string) (err error) {
	p := c.prepared
	if build := p.settings.Commands.Build; build != "" {
		output, err := p.run(ctx, c.box, build)
		if err != nil {
			return err
		}
		// The checks decide what that means; the fixer can read and edit all the same.
		if !output.OK() {
			progress.Recordf(ctx, progress.Warning, "build %s on the base", ending(output))
		}
	}
	if err := c.hide(); err != nil {
		return err
	}
	if p.settings.Commands.Build != "" || len(p.settings.Services)+len(p.settings.Hidden) > 0 {
		if c.atStart, err = c.files.Snapshot(ctx); err != nil {
			return err
		}
	}
	return vcs.StartBranch(c.box.dir, job.Base{Branch: branch, Commit: p.base.Commit}, c.byproducts())
}

func (c *Copy) byproducts() vcs.Byproducts {
	all := c.prepared.record.Byproducts.With(c.atStart)
	all.Hidden = c.prepared.settings.Hidden
	return all
}

// Workspace stays the same for the life of the Copy. It must not be used
// during Clean or Base, when another copy has its path.
func (c *Copy) Workspace() job.Workspace {
	workspace := c.box.workspace()
	workspace.Case = c.prepared.path(caseDir)
	return workspace
}

// Apply gives the copy an earlier change to go on from. Stage counts it as the fixer's.
func (c *Copy) Apply(ctx context.Context, files []job.FileChange) error {
	return c.files.Apply(ctx, files)
}

// Stage returns all that the fixer has changed so far. It fails with
// vcs.TooLarge or vcs.Unstorable for what the fixer can mend.
func (c *Copy) Stage(ctx context.Context) (job.Change, error) {
	if c.prepared.fixer != c || c.parked {
		return job.Change{}, errPathInUse
	}
	change, err := c.files.Stage(ctx, c.byproducts())
	if err == nil {
		c.staged = change
	}
	return change, err
}

// LastStaged returns what the last Stage that succeeded returned.
func (c *Copy) LastStaged() job.Change { return c.staged }

// Close ends the copy's processes and gives it up. It can be called more than once.
func (c *Copy) Close() error {
	p := c.prepared
	if p.fixer != c {
		return nil
	}
	p.fixer = nil
	c.files.close()
	_ = removeAll(p.path(caseDir)) // the next copy empties it in any case
	if c.parked {
		return errors.Join(c.box.close(), vcs.DiskProblem(removeAll(p.path(parkedDir))))
	}
	return p.closeCopy(c.box)
}

// park frees the fixed path. The sandbox holds on to the folders, not to their
// names, so the copy's services run on and cannot reach what comes next.
func (c *Copy) park() error {
	if !c.box.PrivateNetwork() {
		c.box.stopServices() // the clean copy's need their ports
	}
	if err := c.box.SetAside(); err != nil {
		return vcs.DiskProblem(err)
	}
	if err := os.Rename(c.prepared.path(currentDir), c.prepared.path(parkedDir)); err != nil {
		c.box.BringBack()
		return vcs.DiskProblem(err)
	}
	c.parked = true
	return nil
}

func (c *Copy) bringBack(ctx context.Context) error {
	p := c.prepared
	if p.fixer != c {
		return nil
	}
	if err := os.Rename(p.path(parkedDir), p.path(currentDir)); err != nil {
		return vcs.DiskProblem(err)
	}
	c.parked = false
	c.box.BringBack()
	// A service may also have given up when its files were not at their path.
	running := len(c.box.services) == len(p.settings.Services) && !slices.ContainsFunc(c.box.services, (*service).ended)
	if running || ctx.Err() != nil {
		return nil
	}
	c.box.stopServices()
	// A repair can do without them, and the checks' result must not be lost over it.
	if err := p.startServices(ctx, c.box); err != nil {
		progress.Recordf(ctx, progress.Warning, "cannot start the fixer's services again: %v", err)
	}
	return nil
}

// Box is the sandbox of Workspace, for a fixer that runs inside it.
func (c *Copy) Box() *sandbox.Box { return c.box.Box }

// hide must come before the snapshot, which then takes the missing files for a
// byproduct and so keeps them out of the change.
func (c *Copy) hide() error {
	for _, name := range c.prepared.settings.Hidden {
		if err := removeAll(filepath.Join(c.box.dir, name)); err != nil {
			return vcs.DiskProblem(err)
		}
	}
	return nil
}
