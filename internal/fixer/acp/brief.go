package acp

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
)

const notesLimit = 32 << 10

// note is an AGENTS.md. An agent that trusts nothing in the repository would not read it.
type note struct{ Path, Text string }

// brief returns the rules of the work. It reads the repository with commands in
// the sandbox, where a link can lead to nothing private.
func (c *Conversation) brief(ctx context.Context) (string, error) {
	settings := c.agent.settings
	run := func(line string) (job.Output, error) {
		return c.place.Shell.Run(ctx, job.Command{Line: line, Timeout: time.Minute, OutputLimit: notesLimit})
	}
	if hidden := c.agent.hidden; len(hidden) > 0 {
		// The agent's own git would show the hidden files as deleted, and tempt it to restore them.
		if _, err := run("git ls-files -z -- " + strings.Join(hidden, " ") + " | git update-index -z --skip-worktree --stdin"); err != nil {
			return "", err
		}
	}
	var notes []note
	for dir := path.Clean("/" + settings.Commands.Dir); ; dir = path.Dir(dir) {
		name := path.Join(".", dir, "AGENTS.md")
		output, err := run("test -f " + shellWord(name) + " && cat <" + shellWord(name))
		if err != nil {
			return "", err
		}
		if output.OK() {
			notes = slices.Insert(notes, 0, note{name, output.Stdout})
			job.Record(ctx, job.Event{Kind: job.EventRead, Text: name})
		}
		if dir == "/" {
			break
		}
	}
	return c.prompts.Render("agent", struct {
		Turns        int
		Dir, Temp    string
		AskFirst     bool
		ProjectLines []string
		Notes        []note
	}{settings.Turns, settings.Commands.Dir, c.place.Temp, settings.AskFirst, c.allowlist.ProjectLines(), notes})
}
