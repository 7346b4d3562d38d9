package doctor

import (
	"context"
	"path/filepath"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
	"autofixd/internal/wiring"
	"autofixd/internal/workspace"
)

// Scratchpad is a fetched base, on which one set of commands after another can be tried.
type Scratchpad struct {
	wiring wiring.Wiring
	root   string
	mirror *vcs.Mirror
	base   job.Base
	tree   *vcs.Tree
}

// OpenScratchpad fetches a branch, or with none the remote's HEAD, into root.
func OpenScratchpad(
	ctx context.Context, from wiring.Wiring, root string, remote vcs.Remote, branch string,
) (*Scratchpad, error) {
	mirror, err := vcs.OpenMirror(filepath.Join(root, workspace.MirrorFolder), remote)
	if err != nil {
		return nil, err
	}
	base, err := mirror.Fetch(ctx, branch)
	if err != nil {
		return nil, err
	}
	tree, err := mirror.Tree(base.Commit)
	return &Scratchpad{wiring: from, root: root, mirror: mirror, base: base, tree: tree}, err
}

// Try runs the project's commands in the sandbox, and notes each on sheet.
func (s *Scratchpad) Try(ctx context.Context, sheet Sheet, project config.Project) Fared {
	trial := s.wiring.Trial(project, s.root)
	setUp := func(ctx context.Context) (*workspace.Prepared, error) { return trial.SetUp(ctx, s.mirror, s.base) }
	return sheet.Commands(ctx, s.tree, setUp, trial.Checks())
}
