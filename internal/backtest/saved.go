package backtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
)

// The files of a case's folder.
const (
	caseFile       = "case.json"
	fixFile        = "fix.patch"
	realFile       = "real.patch"
	transcriptFile = "transcript.txt"
)

// saved is a case on disk. One that is not done keeps what it has spent, which counts against its cap.
type saved struct {
	Done  bool      `json:"done"`
	Spent job.Money `json:"spent_ticks"`
	Case  Case      `json:"case"`
	// broken is why the commands could not run for it, which may be mended by the next call.
	broken error
}

func (b *Backtest) folderOf(commit checkout.Commit) string {
	return filepath.Join(b.Folder, commit.Hash[:12])
}

func (b *Backtest) load(commit checkout.Commit) saved { return loadFrom(b.folderOf(commit)) }

// loadFrom takes a file that cannot be read for a case that has not begun.
func loadFrom(folder string) (found saved) {
	content, err := os.ReadFile(filepath.Join(folder, caseFile))
	if err != nil || json.Unmarshal(content, &found) != nil {
		return saved{}
	}
	return found
}

func (s saved) save() error {
	content, err := json.MarshalIndent(s, "", "  ")
	return errors.Join(err, keep(s.Case.Folder, caseFile, content))
}

// keep replaces a file whole, so that a kill leaves the old one or the new.
func keep(folder, name string, content []byte) error {
	file := filepath.Join(folder, name)
	err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(file+".new", content, 0o600))
	if err == nil {
		err = os.Rename(file+".new", file)
	}
	if err != nil {
		return &job.Problem{Kind: job.Transient, Err: err,
			Cause: fmt.Sprintf("cannot save a case (%v)", err), Remedy: "Check that the disk has room."}
	}
	return nil
}
