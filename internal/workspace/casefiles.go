package workspace

import (
	"errors"
	"os"

	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// caseDir is readable by the fixer's box alone. A test that leaned on its files would fail the checks.
const caseDir = "case"

func (p *Prepared) emptyCaseDir() error {
	return vcs.DiskProblem(errors.Join(removeAll(p.path(caseDir)), os.Mkdir(p.path(caseDir), 0o755)))
}

// Show puts files into the folder that the workspace names as Case.
func (c *Copy) Show(files []job.CaseFile) error {
	for _, file := range files {
		if err := os.WriteFile(c.prepared.path(caseDir, file.Name), []byte(file.Text+"\n"), 0o444); err != nil {
			return vcs.DiskProblem(err)
		}
	}
	return nil
}
