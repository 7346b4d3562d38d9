// Package workspace gives each step its own copy of a project, as setup left
// it, in a sandbox.
//
// Virtual environments and node_modules/.bin hold absolute paths, so every copy
// takes its turn at the path where setup ran:
//
//	ROOT/current/{repo,home}   the copy in use
//	ROOT/current/git           its index, which only autofixd's own git can reach
//	ROOT/case/                 what is known of the error, for the fixer to read
//	ROOT/parked/               the fixer's copy, while a clean one is in use
//	ROOT/used/                 copies that are done with, and are put back in order when taken again
//	ROOT/prepared/             what setup left, which no command can reach
package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
	"autofixd/internal/vcs/lfs"
)

const (
	currentDir  = "current"
	parkedDir   = "parked"
	preparedDir = "prepared"
	repoDir     = "repo"
	homeDir     = "home"
	gitDir      = "git"
	cacheDir    = "cache"
	recordFile  = "record"

	// longestReuse lets a quiet project catch up with a new toolchain in the image.
	longestReuse = 7 * 24 * time.Hour
)

// Settings say how a project's commands run.
type Settings struct {
	// Root is the project's own folder under work_dir.
	Root     string
	Commands job.Commands
	// Env holds NAME=value entries for every command.
	Env      []string
	Services []job.Service
	// Timeout bounds setup and build.
	Timeout     time.Duration
	Mode        sandbox.Mode
	Read, Deny  []string
	Credentials Credentials
	// CacheBytes bounds the caches that one setup leaves to the next.
	CacheBytes int64
	// Hidden names entries at the repository's root that a fixer's copy lacks.
	Hidden []string
	// Install, if set, adds to the files at PlaceIn(Root) before setup would run.
	Install func(context.Context) error
}

// Prepared is a base commit that has been set up. It is for one goroutine, and
// the next Prepare in the same Root ends its use.
type Prepared struct {
	clone    *vcs.Clone
	base     job.Base
	settings Settings
	record   record
	cache    sandbox.Cache
	// scrubber knows setup's secrets.
	scrubber *redact.Scrubber

	// fixer is the open Copy, if any. checking is set while a clean copy has the fixed path.
	fixer    *Copy
	checking bool
}

// record is what a preparation keeps on disk. Without it there is none.
type record struct {
	Key        [sha256.Size]byte
	Made       time.Time
	Byproducts vcs.Byproducts
	// Base and Mode are for HandOver.
	Base job.Base
	Mode sandbox.Mode
	// Filled is since when each inherited cache has been there.
	Filled map[string]time.Time
	// Pointers are the LFS files whose content the mirror lacked.
	Pointers map[string]lfs.Pointer
}

// Prepare fills the fixed path with the base and runs setup there, unless an
// earlier run did so with the same commit and settings. It removes older
// preparations, and whatever a killed run left.
func Prepare(ctx context.Context, mirror *vcs.Mirror, base job.Base, settings Settings) (*Prepared, error) {
	var err error
	if settings.Root, err = filepath.Abs(settings.Root); err != nil {
		return nil, err
	}
	p := &Prepared{base: base, settings: settings, scrubber: redact.NewScrubber(settings.Credentials.Secrets...)}
	if err := p.clearLeftovers(); err != nil {
		return nil, vcs.DiskProblem(err)
	}
	if p.clone, err = mirror.FetchClone(ctx, base, vcs.CloneOptions{SkipLFS: skipsLFS(settings.Env)}); err != nil {
		return nil, err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%#v %#v %x", base, settings, p.clone.Key()))
	whole := p.load() == nil
	if whole && p.record.Key == key && time.Since(p.record.Made) < longestReuse {
		return p, p.clone.UpdateRefs(p.path(preparedDir, repoDir))
	}
	// The record goes first, so that half a preparation never passes for a whole one.
	stale := p.path(preparedDir, recordFile)
	if !whole {
		stale = p.path(preparedDir)
	}
	if err := removeAll(stale); err != nil {
		return nil, vcs.DiskProblem(err)
	}
	filled := p.record.Filled
	p.record = record{Key: key, Made: time.Now(), Base: base, Mode: settings.Mode}
	if err := p.setUp(ctx, filled); err != nil {
		_ = removeAll(p.path(currentDir))
		return nil, err
	}
	return p, nil
}

// CacheDir is a folder that no command can reach, and that goes when this preparation does.
func (p *Prepared) CacheDir() string { return p.path(preparedDir, cacheDir) }

func (p *Prepared) path(elem ...string) string {
	return filepath.Join(append([]string{p.settings.Root}, elem...)...)
}

// skipsLFS reads the variable with which any clone is told to leave pointers.
func skipsLFS(env []string) bool {
	return slices.Contains(env, "GIT_LFS_SKIP_SMUDGE=1") || slices.Contains(env, "GIT_LFS_SKIP_SMUDGE=true")
}

func (p *Prepared) clearLeftovers() error {
	temps, _ := os.ReadDir(os.TempDir())
	for _, temp := range temps {
		if strings.HasPrefix(temp.Name(), p.tempPrefix()) {
			_ = removeAll(filepath.Join(os.TempDir(), temp.Name())) // it may be another user's
		}
	}
	return removeAll(p.path(currentDir), p.path(parkedDir), p.path(caseDir))
}

func (p *Prepared) setUp(ctx context.Context, filled map[string]time.Time) error {
	repo := p.path(currentDir, repoDir)
	err := os.MkdirAll(repo, 0o755)
	for _, name := range []string{homeDir, gitDir, cacheDir} {
		err = errors.Join(err, os.Mkdir(p.path(currentDir, name), 0o700))
	}
	if err == nil {
		err = errors.Join(p.inheritCaches(filled), removeAll(p.path(preparedDir)))
	}
	if err != nil {
		return vcs.DiskProblem(err)
	}
	files := p.worktree()
	defer files.close()
	if p.record.Pointers, err = files.CheckOut(ctx); err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Join(repo, p.settings.Commands.Dir)); err != nil || !info.IsDir() {
		return &job.Problem{Kind: job.Misconfigured,
			Cause:  fmt.Sprintf("%s has no folder %q", p.base.Branch, p.settings.Commands.Dir),
			Remedy: "Set dir to a folder of the repository, relative to its root."}
	}
	if install := p.settings.Install; install != nil {
		if err := install(ctx); err != nil {
			return err
		}
	}
	if err := p.withCredentials(ctx, p.runSetup); err != nil {
		return err
	}
	if p.settings.Install != nil || p.settings.Commands.Setup != "" {
		if p.record.Byproducts, err = files.Snapshot(ctx); err != nil {
			return err
		}
	}
	files.close()
	if err := os.Rename(p.path(currentDir), p.path(preparedDir)); err != nil {
		return vcs.DiskProblem(err)
	}
	return p.save()
}

func (p *Prepared) runSetup(ctx context.Context) error {
	if p.settings.Commands.Setup == "" {
		return nil
	}
	progress.Recordf(ctx, progress.Step, "Setting up %s", p.base.Branch)
	box, err := p.openBox(ctx, withNetwork)
	if err != nil {
		return err
	}
	output, err := p.run(ctx, box, p.settings.Commands.Setup)
	if err := errors.Join(err, box.close()); err != nil || output.OK() {
		return err
	}
	remedy := "Check that setup works in a fresh clone, " +
		"and that the programs it needs are installed where autofixd runs."
	if output.TimedOut {
		remedy = "Raise limits.check_timeout, or make setup quicker."
	}
	return p.broken(failure{step: "setup", how: ending(output), output: output.Text(), remedy: remedy})
}

func (p *Prepared) load() error {
	saved, err := os.ReadFile(p.path(preparedDir, recordFile))
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(saved)).Decode(&p.record)
}

// save uses gob because JSON would change file names that are not UTF-8.
func (p *Prepared) save() error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(p.record); err != nil {
		return err
	}
	file := p.path(preparedDir, recordFile)
	if err := os.WriteFile(file+".new", encoded.Bytes(), 0o600); err != nil {
		return vcs.DiskProblem(err)
	}
	return vcs.DiskProblem(os.Rename(file+".new", file))
}

// Byproducts is what setup, and the commands that ran in Base, have left so far.
func (p *Prepared) Byproducts() vcs.Byproducts { return p.record.Byproducts }
