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
	Go      string `json:"go"`
}

func (a *app) versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.print(versionJSON{currentVersion(), runtime.Version()}, "autofixd "+currentVersion())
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
