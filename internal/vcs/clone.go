package vcs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/vcs/lfs"
)

// Clone is all that `git clone --recurse-submodules` would bring for one commit,
// as the mirror has it. It alone decides what a copy can see of the mirror.
type Clone struct {
	mirror  *Mirror
	base    job.Base
	options CloneOptions
	tree    plumbing.Hash
	// repositories has the project's own first, then the submodules that could be had, the outer before the inner.
	repositories []*repository
	// tracked has the leaves of them all, by their path from the root.
	tracked map[string]entry
	// folders holds those with a tracked file somewhere below.
	folders map[string]bool

	emptySubmodules []job.Missing
	// unfetched says why each LFS object that was asked for did not come.
	unfetched map[lfs.Pointer]error
}

// CloneOptions leave things out of a clone.
type CloneOptions struct {
	// SkipLFS leaves pointers as they are.
	SkipLFS bool
}

// repository is the project's own, or a submodule.
type repository struct {
	// path and gitDir start at the root. path is empty for the project's own.
	path, gitDir string
	// name is a submodule's in .gitmodules.
	name string
	// origin is nil for a submodule that cannot be reached, but whose commit the mirror has.
	origin     origin
	commit     plumbing.Hash
	files      map[string]entry
	refs       listing
	submodules []*repository
}

func (r *repository) join(name string) string { return path.Join(r.path, name) }

// FetchClone brings in what a clone has besides the base's history: the other
// branches, the tags, the submodules and the content of LFS files.
func (m *Mirror) FetchClone(ctx context.Context, base job.Base, options CloneOptions) (*Clone, error) {
	defer progress.Begin(ctx, "fetching submodules and large files")()
	m.mu.Lock()
	defer m.mu.Unlock()
	own := &repository{gitDir: ".git", origin: m.origin, commit: parseHash(base.Commit)}
	c := &Clone{mirror: m, base: base, options: options, repositories: []*repository{own},
		tracked: map[string]entry{}, folders: map[string]bool{}, unfetched: map[lfs.Pointer]error{}}
	var err error
	if c.tree, own.files, err = m.filesOf(base.Commit); err != nil {
		return nil, err
	}
	if own.refs, err = m.ownRefs(ctx); err != nil {
		return nil, err
	}
	for i := 0; i < len(c.repositories); i++ {
		each := c.repositories[i]
		if err := c.fetchSubmodules(ctx, each); err != nil {
			return nil, err
		}
		if err := c.fetchLFS(ctx, each, each.files); err != nil {
			return nil, err
		}
		for name, file := range each.files {
			c.tracked[each.join(name)] = file
			for dir := path.Dir(each.join(name)); !c.folders[dir]; dir = path.Dir(dir) {
				c.folders[dir] = true
			}
		}
	}
	return c, nil
}

// Readable lists what a box must read for git to work in a copy.
func (c *Clone) Readable() []string {
	return []string{c.mirror.objectsDir(), string(c.mirror.fetchedLFS())}
}

// Key differs between two clones of a commit if setup may do otherwise in them.
// Branches do not count: they move all day, and UpdateRefs keeps a copy's fresh.
func (c *Clone) Key() [sha256.Size]byte {
	var text strings.Builder
	for _, each := range c.repositories {
		fmt.Fprintf(&text, "%q %v\n", each.path, each.refs.tagObjects)
	}
	fmt.Fprint(&text, c.Readable(), slices.SortedFunc(maps.Keys(c.unfetched), func(a, b lfs.Pointer) int {
		return strings.Compare(a.OID, b.OID)
	}))
	return sha256.Sum256([]byte(text.String()))
}

// Missing says what could not be had for a copy: submodules, and the files
// that CheckOut had to leave as these pointers.
func (c *Clone) Missing(pointers map[string]lfs.Pointer) []job.Missing {
	failures := map[string]error{}
	for name, pointer := range pointers {
		if err := c.unfetched[pointer]; err != nil {
			failures[name] = err
		}
	}
	return append(slices.Clone(c.emptySubmodules), missingLFS(failures)...)
}

// Tracks reports whether a path is a tracked file, or a folder with one in it.
func (c *Clone) Tracks(path string) bool { return c.tracked[path].isLeaf() || c.folders[path] }
