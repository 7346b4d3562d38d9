// Package installed lends a copy of a checkout the dependencies that the checkout
// already has, so that no setup need run. It only reads them.
package installed

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/system/disk"
	"autofixd/internal/workspace"
)

// IsFolder recognises a folder of dependencies.
func IsFolder(dir string) bool {
	name := filepath.Base(dir)
	return isVenv(dir) ||
		(name == "node_modules" || name == "vendor" || strings.HasSuffix(name, ".egg-info")) && isDir(dir)
}

// Dependencies are what a checkout has installed, and what a sandbox needs to use them.
type Dependencies struct {
	// Env holds NAME=value entries for every command.
	Env []string
	// Read lists what is used where it is.
	Read []string
	// Names say what was found.
	Names []string
	// Objections stand against any proof. They are known after Install.
	Objections []job.Reason

	source  *checkout.Checkout
	place   workspace.Place
	environ []string
	// copied are folders that the copy gets whole, relative to the root.
	copied []string
	path   []string
	python python
}

// Find looks for the dependencies of a checkout whose commands run in dir, and whose
// copy will be at place. environ is the user's, without the daemon's secrets.
func Find(
	ctx context.Context, source *checkout.Checkout, contents checkout.Contents, dir string, place workspace.Place,
	environ []string,
) *Dependencies {
	d := &Dependencies{source: source, place: place, environ: environ}
	d.copied = slices.DeleteFunc(slices.Clone(contents.Installed), func(name string) bool {
		return isVenv(d.inSource(name))
	})
	d.Names = slices.Clone(d.copied)
	d.path = slices.DeleteFunc(filepath.SplitList(d.getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir)
	})
	has := func(pattern string) bool {
		return slices.ContainsFunc(contents.Files, func(name string) bool {
			matches, _ := filepath.Match(pattern, filepath.Base(name))
			return matches
		})
	}
	if has("go.mod") {
		d.findGo(ctx, dir)
	}
	if has("package.json") {
		d.findCorepack()
	}
	if has("*.py") {
		d.findPython(ctx, contents, dir)
	}
	for i, dir := range d.path {
		d.path[i] = d.relocate(dir)
	}
	d.Env = append(d.Env, "PATH="+strings.Join(d.path, ":"))
	return d
}

// Install puts the dependencies into the copy, once that has its own files.
func (d *Dependencies) Install(ctx context.Context) error {
	for _, name := range d.copied {
		to := filepath.Join(d.place.Repo, name)
		err := workspace.Borrow(ctx, disk.RealPath(d.inSource(name)), to, checkout.IsEnvFile)
		if err == nil {
			err = d.repoint(name)
		}
		if err != nil {
			return &job.Problem{Err: err, Cause: fmt.Sprintf("cannot copy %s from the checkout (%v)", name, err),
				Remedy: "Check that this user can read all of it, and that the cache folder's disk has room."}
		}
	}
	return d.installPython(ctx)
}

// repoint turns to the copy what leads to the checkout: absolute links, and the
// launchers that pnpm writes. A workspace's relative links need no help.
func (d *Dependencies) repoint(name string) error {
	return filepath.WalkDir(filepath.Join(d.place.Repo, name), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			if moved := d.relocate(target); err == nil && moved != target {
				_ = os.Remove(path)
				return os.Symlink(moved, path)
			}
			return err
		case entry.Type().IsRegular() && filepath.Base(filepath.Dir(path)) == ".bin":
			_, err = d.rewrite(path, path)
		}
		return err
	})
}

func (d *Dependencies) findGo(ctx context.Context, dir string) {
	// GOROOT is that of the toolchain which go.mod asks for.
	found := d.ask(ctx, dir, "go", "env", "GOMODCACHE", "GOROOT")
	if len(found) != 2 || !isDir(found[0]) {
		return
	}
	d.Env = append(d.Env, "GOMODCACHE="+found[0], "GOPROXY=off")
	d.path = slices.Insert(d.path, 0, filepath.Join(found[1], "bin"))
	d.Read, d.Names = append(d.Read, found[0]), append(d.Names, "Go's module cache")
}

// findCorepack lets pnpm and Yarn start where they are Corepack's shims.
func (d *Dependencies) findCorepack() {
	for _, dir := range []string{
		d.getenv("COREPACK_HOME"), d.getenv("XDG_CACHE_HOME") + "/node/corepack",
		d.getenv("HOME") + "/.cache/node/corepack",
	} {
		if filepath.IsAbs(dir) && isDir(dir) {
			d.Env, d.Read = append(d.Env, "COREPACK_HOME="+dir, "COREPACK_ENABLE_NETWORK=0"), append(d.Read, dir)
			return
		}
	}
}

// ask returns the lines that one of the user's own programs prints, or none.
func (d *Dependencies) ask(ctx context.Context, dir, program string, args ...string) []string {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = d.inSource(dir), append(slices.Clone(d.environ), "GOPROXY=off")
	output, err := command.Output()
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func (d *Dependencies) inSource(name string) string { return filepath.Join(d.source.Root, name) }

func (d *Dependencies) getenv(name string) string {
	for _, entry := range slices.Backward(d.environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
