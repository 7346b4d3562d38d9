package localfix

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/system/disk"
)

// Flags are what a person says of a fix.
type Flags struct {
	Repo, Project, Test, Lint, Event, Approval, Words string
	// Given reports whether a flag was set, be it to nothing.
	Given func(name string) bool
}

// ChooseProject settles the commands and settings of a fix: flags first, then the
// config's project, then the checkout's files. choices say where each came from.
func ChooseProject(
	ctx context.Context, from *config.Config, source *checkout.Checkout, flags Flags,
) (_ config.Project, choices []string, _ error) {
	project, listed, err := ListedProject(ctx, from, source, flags.Project)
	if err != nil {
		return project, nil, err
	}
	found := detect.Commands{Dir: filepath.Clean(project.Dir)}
	switch repo := os.DirFS(source.Root); {
	case listed && project.Test+project.Lint != "":
		found.Test, found.Lint = detect.Command{Line: project.Test, From: "the config"}, detect.Command{
			Line: project.Lint, From: "the config",
		}
	case listed:
		found = detect.In(repo, found.Dir)
	case flags.Given("test") || flags.Lint != "":
		// A command is meant for the folder that it was typed in.
		found = detect.In(repo, source.Dir)
	default:
		found = detect.Nearest(repo, source.Dir)
	}
	if flags.Given("test") {
		found.Test = detect.Command{Line: strings.TrimSpace(flags.Test), From: "--test"}
	}
	if flags.Given("lint") {
		found.Lint = detect.Command{Line: strings.TrimSpace(flags.Lint), From: "--lint"}
	}
	if flags.Given("approval") {
		project.AskFirst = flags.Approval == "unlisted"
	}
	project.Setup, project.Test, project.Lint = "", found.Test.Line, found.Lint.Line
	if listed {
		choices = append(choices, fmt.Sprintf("settings: project %s of %s", project.Name, from.Path))
	}
	if found.Dir != "." {
		project.Dir, choices = found.Dir, append(choices, "commands run in "+found.Dir)
	}
	return project, append(choices,
		"test: "+cmp.Or(origin(found.Test), "none, so no fix can be proven; --test names one"),
		"lint: "+cmp.Or(origin(found.Lint), "none")), nil
}

func origin(command detect.Command) string {
	if command.Line == "" {
		return ""
	}
	return fmt.Sprintf("%s (from %s)", command.Line, command.From)
}

// ListedProject returns the config's project for a checkout, or else the config's top level.
func ListedProject(
	ctx context.Context, from *config.Config, source *checkout.Checkout, name string,
) (project config.Project, listed bool, err error) {
	if name != "" && len(from.Projects) == 0 {
		return project, false, job.Misconfiguration(fmt.Sprintf("--project is %q, but %s lists no project", name,
			from.Path), "Leave it out, or name another file with --config.")
	} else if name != "" {
		project, err = from.Project(name)
		return project, true, err
	}
	same := slices.DeleteFunc(slices.Clone(from.Projects), func(project config.Project) bool {
		return !source.IsOf(ctx, project.Repo)
	})
	// In a monorepo the folder decides.
	here := slices.DeleteFunc(slices.Clone(same), func(project config.Project) bool {
		_, inside := disk.Below(filepath.Clean(project.Dir), source.Dir)
		return !inside
	})
	switch {
	case len(here) == 1:
		return here[0], true, nil
	case len(same) == 1 && source.Dir == ".":
		return same[0], true, nil
	case len(here) > 1 || len(same) > 1 && source.Dir == ".":
		return project, false, job.Misconfiguration("several projects of the config are this checkout",
			"Choose with --project: "+strings.Join(config.Names(same), ", ")+".")
	}
	project = from.Unlisted
	project.Name = filepath.Base(source.Root)
	return project, false, nil
}
