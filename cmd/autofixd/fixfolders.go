package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"autofixd/internal/checkout"
	"autofixd/internal/config"
	"autofixd/internal/disk"
	"autofixd/internal/installed"
	"autofixd/internal/job"
	"autofixd/internal/state"
)

// fixFolders are where every fix works and is recorded. The config's folders would
// not do: they may lie inside the checkout, and a night locks them for hours.
type fixFolders struct{ root, data, work string }

func (a *app) fixFolders() (fixFolders, error) {
	cache := a.getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(cache) {
		cache = filepath.Join(a.getenv("HOME"), ".cache")
	}
	if !filepath.IsAbs(cache) {
		return fixFolders{}, badUsage("there is no cache folder to work in", "Set HOME or XDG_CACHE_HOME to an absolute path.")
	}
	root := disk.RealPath(filepath.Join(cache, "autofixd"))
	return fixFolders{root: root, data: filepath.Join(root, "data"), work: filepath.Join(root, "work")}, nil
}

// loadForFix does without a config, unless one was named.
func (a *app) loadForFix(flagged bool) (err error) {
	if a.config, err = config.LoadForFix(a.configPath, a.environ, !flagged && a.getenv("AUTOFIXD_CONFIG") == ""); err == nil {
		err = a.takeUpConfig()
	}
	return err
}

// orOfFixes lets a command that reads runs read those of `fix`: with --fix, or
// where there is no project that could have other runs.
func (a *app) orOfFixes(command *cobra.Command) *cobra.Command {
	asked := command.Flags().Bool("fix", false, "read the runs of autofixd fix, which are kept apart from a night's")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		folders, err := a.fixFolders()
		if err == nil {
			err = a.loadForFix(command.Flags().Changed("config"))
		}
		if err == nil && (*asked || len(a.config.Projects) == 0 && hasDatabase(folders.data)) {
			a.config.DataDir = folders.data
			return nil
		}
		if a.config = nil; *asked {
			return err
		}
		return nil
	}
	return command
}

func hasDatabase(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, state.DatabaseFile))
	return dataDir != "" && err == nil
}

// openNights returns the nights' data folder, for one day's budget. It returns nil
// where there is none, and in the checkout, since even reading a database writes.
func (a *app) openNights(ctx context.Context, source *checkout.Checkout) *state.Store {
	folders, _ := a.fixFolders()
	if dir := a.config.DataDir; !hasDatabase(dir) || source.Holds(dir) || disk.RealPath(dir) == folders.data {
		return nil
	}
	store, err := state.Open(ctx, a.config.DataDir, a.now)
	if err != nil {
		job.Recordf(a.withLog(ctx), job.EventWarning, "the nights' spending is not counted: %v", err)
	}
	return store
}

// copyRules keep from the model all that is autofixd's own, and the event as it was before redaction.
func (a *app) copyRules(source *checkout.Checkout, eventFile string) checkout.Rules {
	// A folder named .env may be a virtual environment.
	private := slices.DeleteFunc(append(a.config.PrivatePaths(), eventFile), func(path string) bool { return path == "" || installed.IsFolder(path) })
	return checkout.Rules{
		Never: []string{a.config.Path, filepath.Join(source.Root, "autofixd.yaml")}, Private: private,
		HoldsSecret: a.scrubber.Holds, IsInstalled: installed.IsFolder,
	}
}
