package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"autofixd/internal/job"
)

// Heartbeat is a file that holds the time by which the scheduler will write it
// again. Only the loop itself writes it, so a stuck loop lets it lapse.
type Heartbeat struct{ path string }

// HeartbeatIn returns the heartbeat of a data folder.
func HeartbeatIn(dataDir string) Heartbeat { return Heartbeat{filepath.Join(dataDir, "heartbeat")} }

// Check returns why the scheduler is not healthy, or nil.
func (h Heartbeat) Check(now time.Time) error {
	text, err := os.ReadFile(h.path)
	if errors.Is(err, fs.ErrNotExist) {
		return &job.Problem{
			Err: err, Cause: "no scheduler is running on " + filepath.Dir(h.path), Remedy: "Start `autofixd serve`.",
		}
	}
	var due time.Time
	if err == nil {
		err = due.UnmarshalText(text)
	}
	if err != nil {
		return fmt.Errorf("cannot read the heartbeat: %w", err)
	}
	if now.After(due) {
		return &job.Problem{
			Cause:  "the scheduler has given no sign of life since one was due at " + format(due),
			Remedy: "Restart `autofixd serve`; its log shows the last step."}
	}
	return nil
}

func (h Heartbeat) promise(by time.Time) error {
	if err := os.WriteFile(h.path+".new", []byte(by.UTC().Format(time.RFC3339)), 0o600); err != nil {
		return err
	}
	return os.Rename(h.path+".new", h.path)
}

func (h Heartbeat) stop() { _ = os.Remove(h.path) }
