package main

import (
	"context"

	"github.com/spf13/cobra"

	"autofixd/internal/state"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run on the config's schedule until stopped, with the Discord bot and the page if configured",
		Long: "Run on the config's schedule until SIGTERM or Ctrl-C. A run that was missed while the daemon was\n" +
			"down is caught up once at start. Restart it after a change to the config or a secret.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withStore(command.Context(), func(store *state.Store) error {
				return a.serve(command.Context(), store)
			})
		},
	}
}

func (a *app) serve(ctx context.Context, store *state.Store) error {
	wired, err := a.wiring().Night(ctx, store, a.config.Projects, false, a.console())
	if err != nil {
		return err
	}
	return a.wiring().Serve(a.withLog(ctx), wired, a.servePage)
}
