package workspace

import (
	"path/filepath"

	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
)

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
