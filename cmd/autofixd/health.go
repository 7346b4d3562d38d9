package main

import (
	"github.com/spf13/cobra"

	"autofixd/internal/daemon"
)

func (a *app) healthCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "health",
		Short: "Exit 0 if the scheduler is alive and not stuck",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := a.load(); err != nil {
				return err
			}
			if err := daemon.HeartbeatIn(a.config.DataDir).Check(a.now()); err != nil {
				return err
			}
			return a.print(struct {
				Healthy bool `json:"healthy"`
			}{true}, "healthy")
		},
	}
	a.addJSONFlag(command)
	return command
}
