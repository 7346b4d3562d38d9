package acp

import (
	"context"
	"strings"
	"time"

	"autofixd/internal/fixer/harness"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// brief returns the rules of the work. They hold the repository's guidance, which
// an agent that trusts nothing there would not read.
func (c *Conversation) brief(ctx context.Context) (string, error) {
	settings := c.agent.settings
	if hidden := c.agent.hidden; len(hidden) > 0 {
		// The agent's own git would show the hidden files as deleted, and tempt it to restore them.
		line := "git ls-files -z -- " + strings.Join(hidden, " ") + " | git update-index -z --skip-worktree --stdin"
		_, err := c.place.Shell.Run(ctx, job.Command{Line: line, Timeout: time.Minute, OutputLimit: stderrLimit})
		if err != nil {
			return "", err
		}
	}
	found, err := harness.ReadGuidance(ctx, c.place.Dir, settings.Commands.Dir)
	if err != nil {
		return "", err
	}
	for _, note := range found.Notes {
		progress.Record(ctx, progress.Event{Kind: progress.Read, Text: note.Path})
	}
	return c.prompts.Render("agent", struct {
		harness.Guidance
		ListSkills   bool
		Turns        int
		Dir, Temp    string
		AskFirst     bool
		ProjectLines []string
	}{found, true, settings.Turns, settings.Commands.Dir, c.place.Temp, settings.AskFirst, c.allowlist.ProjectLines()})
}
