package main

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set at link time where the build has no git history to read.
var version string

type versionJSON struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Go      string `json:"go"`
}

func (a *app) versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "version",
		Short: "Print the version and its commit",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text := "autofixd " + currentVersion()
			if commit := currentCommit(); commit != "" {
				text += ", commit " + commit
			}
			return a.print(versionJSON{currentVersion(), currentCommit(), runtime.Version()}, text)
		},
	}
	a.addJSONFlag(command)
	return command
}

// currentVersion is what Go stamped into the binary: a tag, or a date and a commit.
func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return version
}

// currentCommit is empty where the build had no git history, as under `go run`.
func currentCommit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return ""
}
