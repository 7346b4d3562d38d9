package workspace

import (
	"context"

	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
)

// gitBox is the sandbox in which git fills and reads the copy at the fixed path.
// Nothing else runs in it, and only it can write the git folders that are obeyed.
type gitBox struct {
	spec sandbox.Spec
	// box is nil until it is needed.
	box *sandbox.Box
}

func (g *gitBox) Run(ctx context.Context, command job.Command) (job.Output, error) {
	if g.box == nil {
		var err error
		if g.box, err = sandbox.Open(ctx, g.spec); err != nil {
			return job.Output{}, err
		}
	}
	return g.box.Run(ctx, command)
}

// worktree is the copy that has the fixed path now, as git sees it.
type worktree struct {
	*vcs.Worktree
	git *gitBox
}

func (p *Prepared) worktree() worktree {
	dir, private := p.path(currentDir, repoDir), p.path(currentDir, gitDir)
	git := &gitBox{spec: sandbox.Spec{
		Mode: p.settings.Mode, Cache: &p.cache, Dir: dir, Home: private, Temp: private,
		Read: p.clone.Readable(), Deny: p.denied(), LittleScratch: true,
	}}
	return worktree{p.clone.At(vcs.Site{Dir: dir, Private: private, Shell: git}), git}
}

// close can be called more than once.
func (w worktree) close() {
	if w.git.box != nil {
		_ = w.git.box.Close() // it holds nothing that could be lost
	}
}

// apply is for the copy that has the fixed path now.
func (p *Prepared) apply(ctx context.Context, files []job.FileChange) error {
	tree := p.worktree()
	defer tree.close()
	return tree.Apply(ctx, files)
}
