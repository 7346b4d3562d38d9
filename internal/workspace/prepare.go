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
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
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
	// Shelves are other roots. With no caches of its own, a setup gets a copy of the first that has any.
	Shelves []string
	// OnlyEarlier passes over a shelf that was not filled on an earlier commit of the base's history.
	OnlyEarlier bool
	// Afresh runs setup in a new clone, whatever an earlier one has left.
	Afresh bool
	// Hidden names entries at the repository's root that a fixer's copy lacks.
	Hidden []string
	// Install, if set, adds to the files at PlaceIn(Root) before setup would run.
	Install func(context.Context) error
}

// Prepared is a base commit that has been set up. It is for one goroutine, and
// the next Prepare in the same Root ends its use.
type Prepared struct {
	mirror   *vcs.Mirror
	clone    *vcs.Clone
	base     job.Base
	settings Settings
	record   record
	cache    sandbox.Cache
	// originals are the preparation's folders. They are nil until a copy needs them, and after any change there.
	originals []*original
	// scrubber knows setup's secrets.
	scrubber *redact.Scrubber

	// fixer is the open Copy, if any. checking is set while a clean copy has the fixed path.
	fixer    *Copy
	checking bool
}

// Prepare fills the fixed path with the base and runs setup there, unless an
// earlier run did so with the same commit and settings. It removes older
// preparations, and whatever a killed run left.
func Prepare(ctx context.Context, mirror *vcs.Mirror, base job.Base, settings Settings) (*Prepared, error) {
	var err error
	if settings.Root, err = filepath.Abs(settings.Root); err != nil {
		return nil, err
	}
	p := &Prepared{
		mirror: mirror, base: base, settings: settings, scrubber: redact.NewScrubber(settings.Credentials.Secrets...),
	}
	if err := p.clearLeftovers(); err != nil {
		return nil, vcs.DiskProblem(err)
	}
	if p.clone, err = mirror.FetchClone(ctx, base, vcs.CloneOptions{SkipLFS: skipsLFS(settings.Env)}); err != nil {
		return nil, err
	}
	last, _ := readRecord(settings.Root) // without one, nothing is reused
	p.record = record{
		Recipe: settings.recipe(), Clone: fmt.Sprintf("%x", p.clone.Key()), Made: time.Now(), Base: base,
		Mode: settings.Mode,
	}
	current := !settings.Afresh && last.Recipe == p.record.Recipe && time.Since(last.Made) < longestReuse
	if current && last.Base == base && last.Clone == p.record.Clone {
		p.record = last
		return p, p.clone.UpdateRefs(p.path(preparedDir, repoDir))
	}
	// The record goes first, so that half a preparation never passes for a whole one.
	if err := removeAll(p.path(preparedDir, recordFile)); err != nil {
		return nil, vcs.DiskProblem(err)
	}
	if err := p.setUpAfter(ctx, last, current); err != nil {
		_ = removeAll(p.path(currentDir))
		return nil, err
	}
	return p, nil
}

// recipe is the same for settings under which setup does the same.
func (s Settings) recipe() [sha256.Size]byte {
	s.CacheBytes, s.Shelves, s.Afresh = 0, nil, false
	return sha256.Sum256(fmt.Appendf(nil, "%#v", s))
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

// Byproducts is what setup, and the commands that ran in Base, have left so far.
func (p *Prepared) Byproducts() vcs.Byproducts { return p.record.Byproducts }
