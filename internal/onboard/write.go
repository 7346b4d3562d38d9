package onboard

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/onboard/detect"
)

// ownFolder lies beside the config, or around it. A project may well have a data/ of its own.
const ownFolder = ".autofixd"

// own is the path of something in ownFolder, from the config's folder.
func (s Starter) own(name string) string {
	if filepath.Base(filepath.Dir(s.ConfigPath)) == ownFolder {
		return name
	}
	return ownFolder + "/" + name
}

// Result is what Write did, and what is left to do.
type Result struct {
	Written []string `json:"written"`
	// Ignored are the rules that were added to the clone's ignore file.
	Ignored []string `json:"ignored"`
	Notes   []string `json:"notes"`
	// Needed are the secrets that are not set yet, and Where says where to set them.
	Needed []Secret `json:"needed"`
	Where  string   `json:"where"`
	// LeftOut are the CI's checks that the config lacks.
	LeftOut []detect.LeftOut `json:"left_out"`
	// Forge is the one that the config comes to, named or not.
	Forge string `json:"-"`
}

// Exists reports whether there is a config already.
func (s Starter) Exists() bool {
	_, err := os.Lstat(s.ConfigPath)
	return err == nil
}

// Vacant fails if Write would have to overwrite the config, or could not load it.
func (s Starter) Vacant() error {
	if s.Exists() {
		return &job.Problem{Kind: job.Misconfigured, Cause: s.ConfigPath + " exists, and init overwrites nothing",
			Remedy: "Try it with `autofixd doctor` or `autofixd init --verify`, or name another file with --config."}
	}
	_, err := s.secrets()
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		problem.Remedy += " autofixd reads the .env beside its config; to leave this one alone, add " + apart + "."
	}
	return err
}

// apart gives the config a folder, and so a .env, of its own.
const apart = "`--config " + ownFolder + "/autofixd.yaml`"

// Write writes the config, unless it would not load, and then the files around it.
func (s Starter) Write(ctx context.Context, plan Plan) (Result, error) {
	text, err := s.render(plan)
	if err != nil {
		return Result{}, err
	}
	if err := create(s.ConfigPath, text, 0o644); err != nil {
		return Result{}, err
	}
	loaded, err := config.Load(s.ConfigPath, s.Environ)
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		problem.Cause = "nothing was written, since it would not load: " + problem.Cause
	}
	if err != nil {
		return Result{}, errors.Join(err, os.Remove(s.ConfigPath))
	}
	result := Result{
		Written: []string{s.ConfigPath}, Ignored: []string{}, Notes: []string{}, Needed: []Secret{},
		LeftOut: append([]detect.LeftOut{}, plan.LeftOut...), Forge: string(loaded.Projects[0].Forge),
	}
	if needs := plan.Needs(); needs != "" {
		result.Notes = append(result.Notes, "The commands need "+needs+".")
	}
	if len(plan.LeftOut) > 0 {
		result.Notes = append(result.Notes,
			"A comment in the config names what autofixd cannot run of your CI, and why.")
	}
	if plan.Test.Text == "" {
		result.Notes = append(result.Notes, "No test command was found among the files that git tracks. "+
			"Set test in the config: without it no fix can be proven.")
	}
	if plan.Forge.Text == "" && hidesItsForge(plan.Repo.Text) {
		result.Notes = append(result.Notes,
			"The repository's host is taken for GitLab. If it is not, set forge in the config to github or gitea.")
	}
	// Before .env exists, so that it is never open to `git add`.
	schema := filepath.Join(filepath.Dir(s.ConfigPath), s.own("schema.json"))
	if err := s.ignore(ctx, &result, s.envFile(), loaded.DataDir, loaded.WorkDir, schema); err != nil {
		return result, err
	}
	if err := create(schema, string(config.Schema()), 0o644); err != nil && !errors.Is(err, fs.ErrExist) {
		return result, err
	}
	err = s.provideEnv(ctx, &result, loaded)
	return result, err
}

// Rewrite replaces the config that Write has just written, unless the new one would not load.
func (s Starter) Rewrite(plan Plan) error {
	text, err := s.render(plan)
	if err != nil {
		return err
	}
	next := s.ConfigPath + "." + rand.Text()
	defer os.Remove(next)
	if err := create(next, text, 0o644); err != nil {
		return err
	}
	if _, err := config.Load(next, s.Environ); err != nil {
		return err
	}
	return os.Rename(next, s.ConfigPath)
}

func create(path, text string, mode fs.FileMode) error { return put(path, text, os.O_EXCL, mode) }

func put(path, text string, how int, mode fs.FileMode) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		var file *os.File
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|how, mode)
		if err == nil {
			_, err = file.WriteString(text)
			err = errors.Join(err, file.Close())
		}
	}
	if err != nil {
		return &job.Problem{
			Err: err, Cause: fmt.Sprintf("cannot write a file (%v)", err),
			Remedy: "Check the folder's permissions and the room on its disk.",
		}
	}
	return nil
}

var wildcard = regexp.MustCompile(`[\\*?\[]`)

// ignore keeps paths out of git by the clone's own rules, so that no tracked file changes.
func (s Starter) ignore(ctx context.Context, result *Result, paths ...string) error {
	for _, path := range paths {
		if name := s.Checkout.Exposes(ctx, path); name != "" && !s.Checkout.Tracks(ctx, path) {
			result.Ignored = append(result.Ignored, "/"+wildcard.ReplaceAllString(name, `\$0`))
		}
	}
	if len(result.Ignored) == 0 {
		return nil
	}
	return put(s.Checkout.ExcludeFile(), "\n# autofixd\n"+strings.Join(result.Ignored, "\n")+"\n", os.O_APPEND, 0o644)
}
