package wiring

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"autofixd/internal/backtest"
	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/localfix/installed"
	"autofixd/internal/run"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/system/disk"
	"autofixd/internal/workspace"
)

// FixFolders are where every fix works and is recorded. The config's folders would
// not do: they may lie inside the checkout, and a night locks them for hours.
type FixFolders struct{ root, Data, work string }

// FixFoldersOf finds them in the user's cache folder.
func FixFoldersOf(getenv func(string) string) (FixFolders, error) {
	cache := getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(cache) {
		cache = filepath.Join(getenv("HOME"), ".cache")
	}
	if !filepath.IsAbs(cache) {
		return FixFolders{}, job.Misconfiguration("there is no cache folder to work in",
			"Set HOME or XDG_CACHE_HOME to an absolute path.")
	}
	root := disk.RealPath(filepath.Join(cache, "autofixd"))
	return FixFolders{root: root, Data: filepath.Join(root, "data"), work: filepath.Join(root, "work")}, nil
}

// Backtests is where their results are kept.
func (f FixFolders) Backtests() backtest.Archive {
	return backtest.Archive(filepath.Join(f.root, "backtests"))
}

// shelf keeps the caches of one command in one checkout.
func (f FixFolders) shelf(command string, source *checkout.Checkout, bytes int64) workspace.Shelf {
	name := fmt.Sprintf("%s-%.8x", command, sha256.Sum256([]byte(source.Root)))
	return workspace.Shelf{Dir: filepath.Join(f.root, "caches", name), Bytes: bytes}
}

// localRuns starts runs on a checkout, and records them in the FixFolders.
type localRuns struct {
	FixFolders
	runner run.Runner
}

func (w Wiring) openLocalRuns(ctx context.Context, source *checkout.Checkout) (localRuns, error) {
	folders, err := FixFoldersOf(w.Getenv)
	if err != nil {
		return localRuns{}, err
	}
	if source.Holds(folders.root) {
		return localRuns{}, job.Misconfiguration(
			fmt.Sprintf("the cache folder %s lies inside the checkout, which is never written", folders.root),
			"Set XDG_CACHE_HOME to a folder outside it.")
	}
	store, err := state.Open(ctx, folders.Data, w.Now)
	if err != nil {
		return localRuns{}, err
	}
	runner := w.runner(store, "autofixd status --fix", nil)
	runner.SharesDayWith = w.openNights(ctx, source, folders)
	return localRuns{folders, runner}, nil
}

func (l localRuns) close() {
	_ = l.runner.Store.Close()
	if nights := l.runner.SharesDayWith; nights != nil {
		_ = nights.Close()
	}
}

// openNights returns the nights' data folder, for one day's budget. It returns nil
// where there is none, and in the checkout, since even reading a database writes.
func (w Wiring) openNights(ctx context.Context, source *checkout.Checkout, folders FixFolders) *state.Store {
	if dir := w.Config.DataDir; !state.Exists(dir) || source.Holds(dir) || disk.RealPath(dir) == folders.Data {
		return nil
	}
	store, err := state.Open(ctx, w.Config.DataDir, w.Now)
	if err != nil {
		progress.Recordf(ctx, progress.Warning, "the nights' spending is not counted: %v", err)
	}
	return store
}

// copyRules keep from the model all that is autofixd's own, and the event as it was before redaction.
func (w Wiring) copyRules(source *checkout.Checkout, eventFile string) checkout.Rules {
	// A folder named .env may be a virtual environment.
	private := slices.DeleteFunc(append(w.Config.PrivatePaths(), eventFile), func(path string) bool {
		return path == "" || installed.IsFolder(path)
	})
	return checkout.Rules{
		Never: []string{w.Config.Path, filepath.Join(source.Root, "autofixd.yaml")}, Private: private,
		HoldsSecret: w.Scrubber.Holds, IsInstalled: installed.IsFolder,
	}
}
