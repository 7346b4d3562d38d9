package installed

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/system/disk"
)

const listSites = `import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\n")`

// python is the environment that a project's Python runs in.
type python struct {
	// venv is the virtual environment, or empty, and copy is where the sandbox has it.
	venv, copy string
	// spellings are the paths by which venv's own files may name it.
	spellings []string
	editables []editable
}

func isVenv(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "pyvenv.cfg"))
	return err == nil
}

func (d *Dependencies) findPython(ctx context.Context, contents checkout.Contents, dir string) {
	venv := d.chooseVenv(contents.Installed, dir)
	if venv == "" {
		d.python.editables = d.editablesIn(d.ask(ctx, dir, "python3", "-I", "-S", "-B", "-c", listSites))
		d.putEditablesFirst()
		return
	}
	resolved := disk.RealPath(venv)
	d.python = python{venv: resolved, copy: filepath.Join(d.place.Home, "venv"), spellings: []string{venv, resolved}}
	name := "the virtual environment " + venv
	// One in the checkout keeps its place, since commands may name it.
	if inner, inside := disk.Below(d.source.Root, venv); inside && isFree(inner, contents.Files) {
		d.python.copy, name = filepath.Join(d.place.Repo, inner), inner
	}
	sites, _ := fs.Glob(os.DirFS(resolved), "lib/*/site-packages")
	for i, site := range sites {
		sites[i] = filepath.Join(resolved, site)
	}
	d.python.editables = d.editablesIn(sites)
	// The interpreter may be one that uv or pyenv keeps in the user's home. Being on
	// PATH makes its installation readable.
	interpreter := filepath.Dir(disk.RealPath(filepath.Join(venv, "bin", "python")))
	d.path = slices.Concat([]string{filepath.Join(d.python.copy, "bin")}, d.path, []string{interpreter})
	d.Env = append(d.Env, "VIRTUAL_ENV="+d.python.copy)
	d.Read, d.Names = append(d.Read, resolved), append(d.Names, name)
}

// isFree reports whether none of the copy's own files is at, above or below name.
// A committed link there would lead what is written to the real environment.
func isFree(name string, files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		return strings.HasPrefix(name+"/", file+"/") || strings.HasPrefix(file, name+"/")
	})
}

// chooseVenv takes the active environment if it is the checkout's, then the
// checkout's nearest, and then the active one wherever it is.
func (d *Dependencies) chooseVenv(folders []string, dir string) string {
	active := d.getenv("VIRTUAL_ENV")
	if !filepath.IsAbs(active) || !isVenv(active) {
		active = ""
	}
	var own []string
	for _, name := range folders {
		if venv := d.inSource(name); isVenv(venv) {
			if active != "" && disk.RealPath(venv) == disk.RealPath(active) {
				return venv
			}
			own = append(own, name)
		}
	}
	for ; ; dir = filepath.Dir(dir) {
		if i := slices.IndexFunc(own, func(name string) bool { return filepath.Dir(name) == dir }); i >= 0 {
			return d.inSource(own[i])
		}
		if dir == "." {
			return active
		}
	}
}

func (d *Dependencies) installPython(ctx context.Context) error {
	if d.python.venv == d.source.Root {
		return job.Misconfiguration(
			"the active virtual environment is the checkout's own root, so its files cannot be told from the project's",
			"Make one in a folder of its own with `python3 -m venv .venv`, "+
				"install the dependencies there and activate it.")
	}
	if d.python.venv != "" {
		if err := d.overlay(ctx, "."); err != nil {
			return err
		}
	}
	d.checkEditables(ctx)
	return nil
}

// overlay builds a virtual environment of links into the real one, which can be
// gigabytes. Only the files that hold a path are its own.
func (d *Dependencies) overlay(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(filepath.Join(d.python.venv, dir))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(d.python.copy, dir), 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		from, to := filepath.Join(d.python.venv, name), filepath.Join(d.python.copy, name)
		written := false
		switch target, notLink := os.Readlink(from); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case checkout.IsEnvFile(entry.Name()):
			continue
		case notLink == nil:
			written, err = true, os.Symlink(d.relocate(target), to)
		case entry.IsDir() && holdsPaths(name):
			written, err = true, d.overlay(ctx, name)
		default:
			written, err = d.rewrite(from, to)
		}
		if err == nil && !written {
			err = os.Symlink(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdsPaths is true for bin, and for site-packages and the folders above it.
func holdsPaths(dir string) bool {
	parts := strings.Split(dir, "/")
	return dir == "bin" || parts[0] == "lib" && (len(parts) <= 2 || len(parts) == 3 && parts[2] == "site-packages")
}
