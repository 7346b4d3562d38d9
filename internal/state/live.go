package state

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"autofixd/internal/run/progress"
)

// liveFile lies in a run's folder while a command prints. It is rewritten often, and so is no row.
const liveFile = "live.json"

// LiveOutput is the end of what a command that is still running has printed.
type LiveOutput struct {
	Project string `json:"project"`
	Task    string `json:"task"`
	Text    string `json:"text"`
}

// Live returns the output of a run's commands under way.
func (s *Store) Live(run int64) (outputs []LiveOutput) {
	document, _ := os.ReadFile(filepath.Join(s.runDir(run), liveFile))
	_ = json.Unmarshal(document, &outputs) // no file means no output
	return outputs
}

// live follows one run's activities.
type live struct {
	path string
	hide func(string) string

	mu      sync.Mutex
	running []*progress.Activity
	saved   []LiveOutput
}

// watcher also records the output of a command that the end of ctx cut off, which nothing else would.
func (l *live) watcher(ctx context.Context) progress.Watcher {
	return func(activity *progress.Activity) (end func()) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.running = append(l.running, activity)
		inTime := ctx.Err() == nil
		return func() {
			if text := activity.Output(); inTime && ctx.Err() != nil && text != "" {
				progress.Record(ctx, progress.Event{
					Project: activity.Project, Task: activity.Task, Kind: progress.Output, Text: text + "\n[stopped]",
				})
			}
			l.mu.Lock()
			defer l.mu.Unlock()
			l.running = slices.DeleteFunc(l.running, func(other *progress.Activity) bool { return other == activity })
		}
	}
}

// save ignores a failure, which costs a reader only the view until the command ends.
func (l *live) save() {
	l.mu.Lock()
	defer l.mu.Unlock()
	var outputs []LiveOutput
	for _, activity := range l.running {
		if text := activity.Output(); text != "" {
			outputs = append(outputs, LiveOutput{activity.Project, activity.Task, l.hide(text)})
		}
	}
	if slices.Equal(outputs, l.saved) {
		return
	}
	l.saved = outputs
	document, _ := json.Marshal(outputs)
	if os.WriteFile(l.path+".new", document, 0o600) == nil {
		_ = os.Rename(l.path+".new", l.path)
	}
}
