package night

import (
	"path/filepath"

	"autofixd/internal/forge"
	"autofixd/internal/forge/local"
	"autofixd/internal/night/ledger"
	"autofixd/internal/night/publish"
	"autofixd/internal/night/repo"
	"autofixd/internal/vcs"
)

// writers are all the ways in which a run changes the forge, the repository, the
// tracker or what counts as handled. A dry run swaps them here, and no step knows of it.
type writers struct {
	state    ledger.Writer
	git      repo.Git
	forge    forge.Forge
	follower forge.Follower
	// ruled is nil where nothing is pushed to a forge that tells its rules.
	ruled forge.Ruled
	// tracker is nil unless links are to be left there.
	tracker publish.Tracker
}

func (n *Night) writers(project Project, mirror *vcs.Mirror, run *shared) writers {
	real := writers{state: n.Runner.Store, git: mirror, forge: project.Forge, follower: project.Forge}
	real.ruled, _ = project.Forge.(forge.Ruled)
	if project.LinkFromTracker {
		real.tracker = project.Tracker
	}
	if !run.request.DryRun {
		return real
	}
	files := local.New(filepath.Join(run.record.Dir, project.Name), n.Runner.Now)
	return writers{
		state: ledger.Discard{}, git: repo.DryRun(real.git),
		forge: forge.DryRun(real.forge, files), follower: forge.DryFollower(real.follower, files),
	}
}
