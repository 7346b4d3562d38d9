package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/state"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
)

// abandoned is the age at which a scratch folder is taken for a killed doctor's.
const abandoned = 24 * time.Hour

// rootFor returns the project's own root unless a run is going, so that the next
// night finds the fetch, setup and the compilers' work done.
func (d doctor) rootFor(project config.Project) (root string, leave func() error, _ error) {
	settings := d.wiring.Config
	// A daemon of an earlier version does not hold the work folder.
	if !state.RunIsGoingIn(settings.DataDir) {
		if release := workspace.TryHold(settings.WorkDir); release != nil {
			return d.wiring.RootOf(project), func() error { release(); return nil }, nil
		}
	}
	root, err := Scratch(settings.WorkDir)
	return root, func() error { return vcs.DiskProblem(workspace.Remove(root)) }, err
}

// Scratch makes a folder in workDir for one project's mirror and workspace. It is
// no project's own, so a run that is going is neither waited for nor disturbed.
func Scratch(workDir string) (string, error) {
	// No project's name starts with a dot.
	parent := filepath.Join(workDir, ".doctor")
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandoned {
			_ = workspace.Remove(filepath.Join(parent, entry.Name()))
		}
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", vcs.DiskProblem(err)
	}
	dir, err := os.MkdirTemp(parent, "")
	return dir, vcs.DiskProblem(err)
}

// DataDir tries to write in the data folder. The database stays shut: a daemon
// of an older version may be using it.
func (s Sheet) DataDir(dir string) {
	trial, err := "", os.MkdirAll(dir, 0o700)
	if err == nil {
		trial, err = os.MkdirTemp(dir, ".doctor-")
	}
	if err != nil {
		s.Failed("data", &job.Problem{
			Cause:  fmt.Sprintf("cannot write in the data folder (%v)", err),
			Remedy: "Set data_dir to a folder that this user can write.",
		})
		return
	}
	_ = os.Remove(trial)
	s.OK("data", dir+" can be written")
}
