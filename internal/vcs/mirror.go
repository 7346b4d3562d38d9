// Package vcs is autofixd's git: a mirror of a remote, copies made from it,
// changes staged back into it, commits and pushes.
//
// go-git does all that is trusted: fetching, objects, history, commits and pushes.
// git itself writes a copy's files and finds what changed in them. It runs in a box,
// with git folders that no other command can reach, and never on the copy's own
// .git, whose config and hooks a model may have written.
package vcs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"golang.org/x/crypto/ssh"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

// Mirror is a bare copy of a remote's history. Goroutines may share one, but
// only one process may use its folder at a time.
type Mirror struct {
	dir    string
	origin origin
	retry  remote.Policy
	// staging is the one branch outside prefix that Push may write, or empty.
	staging string
	prefix  Prefix
	key     ssh.Signer

	mu sync.Mutex
	// received is set once Receive has filled the mirror, whose own refs then stand for the remote's.
	received bool
	// Sandboxes can read what was fetched. What a model wrote is staged apart,
	// so that no other attempt sees it.
	fetched, staged *filesystem.Storage
}

// OpenMirror opens the mirror in dir without using the network. One that is
// missing, damaged or of another remote is started afresh.
func OpenMirror(dir string, from Remote) (*Mirror, error) {
	origin, err := newOrigin(from)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	m := &Mirror{dir: dir, origin: origin, retry: from.Retry, staging: from.Staging, prefix: from.Prefix, key: from.Key}
	if !m.configured() || !m.packsSound() {
		// The config goes first, so that what a kill leaves is not trusted.
		if err := errors.Join(os.RemoveAll(filepath.Join(dir, "config")), os.RemoveAll(dir)); err != nil {
			return nil, DiskProblem(err)
		}
	}
	if err := m.load(); err != nil {
		return nil, err
	}
	// Packs that stay apart, as on a full disk, are only slower.
	_ = m.joinSmallPacks()
	return m, m.load()
}

func (m *Mirror) objectsDir() string { return filepath.Join(m.dir, "objects") }

func (m *Mirror) stagedDir() string { return filepath.Join(m.dir, "staged") }

func (m *Mirror) config() []byte {
	return fmt.Appendf(nil, "[core]\n\tbare = true\n[autofixd]\n\turl = %q\n", m.origin.address())
}

func (m *Mirror) configured() bool {
	config, err := os.ReadFile(filepath.Join(m.dir, "config"))
	return err == nil && bytes.Equal(config, m.config())
}

// load makes what is missing of the mirror's layout, clears away unfinished
// writes, and forgets whatever was read before.
func (m *Mirror) load() error {
	for _, dir := range []string{m.dir, m.stagedDir()} {
		packs := filepath.Join(dir, "objects", "pack")
		if err := os.MkdirAll(packs, 0o755); err != nil {
			return DiskProblem(err)
		}
		entries, _ := os.ReadDir(packs)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "tmp_") {
				_ = os.Remove(filepath.Join(packs, entry.Name()))
			}
		}
	}
	m.fetched, m.staged = openStore(m.dir), openStore(m.stagedDir())
	if m.configured() {
		return nil
	}
	return DiskProblem(errors.Join(
		os.MkdirAll(filepath.Join(m.dir, "refs"), 0o755),
		os.WriteFile(filepath.Join(m.dir, "config"), m.config(), 0o644)))
}

// forgetFetched empties the history and keeps what was staged.
func (m *Mirror) forgetFetched() error {
	for _, name := range []string{"HEAD", "shallow", "objects"} {
		if err := os.RemoveAll(filepath.Join(m.dir, name)); err != nil {
			return DiskProblem(err)
		}
	}
	return m.load()
}

func openStore(dir string) *filesystem.Storage {
	return filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(32*cache.MiByte),
		filesystem.Options{LargeObjectThreshold: maxFileSize})
}

// DiskProblem describes a failure to read or write the work folder. It returns
// nil for nil, and a Problem as it is.
func DiskProblem(err error) error {
	if _, described := errors.AsType[*job.Problem](err); described || err == nil {
		return err
	}
	return &job.Problem{Kind: job.Transient, Err: err,
		Cause:  fmt.Sprintf("cannot use the work folder (%v)", err),
		Remedy: "Check that work_dir is writable and that its disk has room. It is safe to delete."}
}
