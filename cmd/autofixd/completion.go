package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// completeProjects has the shell offer the config's projects after every --project.
func (a *app) completeProjects(root *cobra.Command) {
	for _, command := range root.Commands() {
		// It fails for a command that has no such flag.
		_ = command.RegisterFlagCompletionFunc("project",
			func(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
				if a.load() == nil {
					for _, project := range a.config.Projects {
						if strings.HasPrefix(project.Name, typed) {
							names = append(names, project.Name)
						}
					}
				}
				return names, cobra.ShellCompDirectiveNoFileComp
			})
	}
}
