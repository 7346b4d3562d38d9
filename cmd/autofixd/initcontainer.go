package main

import (
	"context"
	"os"
	"strings"

	"autofixd/internal/onboard"
	"autofixd/internal/onboard/container"
	"autofixd/internal/system/disk"
	"autofixd/internal/text/escape"
)

// containerJSON is nil without --container.
type containerJSON struct {
	onboard.Container
	// Command is how to call Compose from the current folder.
	Command string `json:"command"`
}

func (a *app) writeContainer(ctx context.Context, start onboard.Starter, proposed []string) (*containerJSON, error) {
	a.config = nil // it may have been loaded before the file was as it is now
	if err := a.load(); err != nil {
		return nil, err
	}
	running, err := os.Executable()
	if err != nil {
		return nil, err
	}
	made, err := start.WriteContainer(ctx, a.config, running, proposed)
	if err != nil {
		return nil, err
	}
	command := "docker compose"
	if container.FoundFrom(disk.RealPath(".")) != disk.RealPath(made.Compose) {
		command += " -f " + escape.ShellWord(fromHere(made.Compose))
	}
	return &containerJSON{made, command}, nil
}

func (a *app) containerForExisting(ctx context.Context, start onboard.Starter) error {
	made, err := a.writeContainer(ctx, start, nil)
	if err != nil {
		return err
	}
	report := struct {
		Container *containerJSON `json:"container"`
	}{made}
	return a.print(report, strings.TrimSpace(made.describe()))
}

func (c *containerJSON) describe() (text string) {
	if c == nil {
		return ""
	}
	if len(c.Written) > 0 {
		text += "\nFor the container, wrote:\n" + pathLines(c.Written)
	}
	if len(c.Kept) > 0 {
		text += "\nThese differ from what init would write, and were kept. " +
			"To renew one, delete it and run this again:\n" + pathLines(c.Kept)
	}
	for _, note := range c.Notes {
		text += "\n" + note + "\n"
	}
	return text + "\nWith the tokens set, try the container, and then leave it running:\n" +
		"  " + c.Command + " run --build --rm autofixd doctor\n" +
		"  " + c.Command + " up --build --detach\n"
}

func pathLines(paths []string) (text string) {
	for _, path := range paths {
		text += "  " + fromHere(path) + "\n"
	}
	return text
}

// fromHere shortens a path below the current folder.
func fromHere(path string) string {
	if relative, inside := disk.Below(disk.RealPath("."), disk.RealPath(path)); inside {
		return relative
	}
	return path
}
