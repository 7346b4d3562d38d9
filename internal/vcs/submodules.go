package vcs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autofixd/internal/job"
	"autofixd/internal/remote"
)

// maxSubmodules counts nested ones too, since they can multiply.
const maxSubmodules = 200

// submodule is one whose commit the mirror has. Its path starts at the root.
type submodule struct {
	path   string
	commit plumbing.Hash
	files  map[string]entry
}

// eachSubmodule calls reach for each submodule, the outer before the inner, and
// returns those whose commit the mirror has after that. parent is the one
// around it, or the repository itself with an empty path.
func (m *Mirror) eachSubmodule(files map[string]entry, reach func(parent submodule, name string) error) ([]submodule, error) {
	found := []submodule{{files: files}}
	for i := 0; i < len(found); i++ {
		parent := found[i]
		for _, name := range linksIn(parent.files) {
			each := submodule{path: parent.join(name), commit: parent.files[name].hash}
			if len(found) > maxSubmodules {
				return nil, tooLarge(each.path, maxSubmodules, "submodules")
			}
			if err := reach(parent, name); err != nil {
				return nil, err
			}
			if m.fetched.HasEncodedObject(each.commit) != nil {
				continue
			}
			var err error
			if _, each.files, err = m.filesOf(each.commit.String()); err != nil {
				return nil, err
			}
			found = append(found, each)
		}
	}
	return found[1:], nil
}

func linksIn(files map[string]entry) []string {
	var names []string
	for name, file := range files {
		if file.mode == filemode.Submodule {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (s submodule) join(name string) string { return strings.TrimPrefix(s.path+"/"+name, "/") }

// withSubmodules returns files together with those of the submodules that were fetched.
func (m *Mirror) withSubmodules(files map[string]entry) (map[string]entry, []submodule, error) {
	found, err := m.eachSubmodule(files, func(submodule, string) error { return nil })
	if len(found) > 0 {
		files = maps.Clone(files)
	}
	for _, each := range found {
		for name, file := range each.files {
			files[each.join(name)] = file
		}
	}
	return files, found, err
}

// FetchSubmodules brings in the submodules of a commit, and returns the paths
// that Fill will fill. One that is elsewhere, or that the forge will not give,
// is left empty with a warning: the checks may well do without it.
func (m *Mirror) FetchSubmodules(ctx context.Context, commit string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, files, err := m.filesOf(commit)
	if err != nil {
		return nil, err
	}
	origins := map[string]origin{"": m.origin}
	found, err := m.eachSubmodule(files, func(parent submodule, name string) error {
		from, err := m.originOf(origins[parent.path], parent, name)
		origins[parent.join(name)] = from
		switch wanted := parent.files[name].hash; {
		case m.fetched.HasEncodedObject(wanted) == nil:
			return nil
		case err == nil:
			err = m.fetchCommit(ctx, from, wanted)
		}
		if err == nil || job.KindOf(err) == job.Passing || ctx.Err() != nil {
			return err
		}
		job.Recordf(ctx, job.EventWarning, "the submodule %s is left empty: %v", quotePath(parent.join(name)), err)
		return nil
	})
	var paths []string
	for _, each := range found {
		paths = append(paths, each.path)
	}
	return paths, err
}

// originOf looks up a submodule in the .gitmodules of its parent, which is at around.
func (m *Mirror) originOf(around origin, parent submodule, name string) (origin, error) {
	if file := parent.files[".gitmodules"]; file.isFile() && around != nil {
		text, err := m.objects().readBlob(".gitmodules", file.hash)
		modules := config.NewModules()
		if err != nil || modules.Unmarshal(text) != nil {
			return nil, errors.New(".gitmodules cannot be read")
		}
		for _, key := range slices.Sorted(maps.Keys(modules.Submodules)) {
			if module := modules.Submodules[key]; filepath.Clean(module.Path) == name {
				return around.beside(name, module.URL)
			}
		}
	}
	return nil, errors.New(".gitmodules has no address for it")
}

// fetchCommit remembers the commit, so that the next one from there brings only what is new.
func (m *Mirror) fetchCommit(ctx context.Context, from origin, commit plumbing.Hash) error {
	memo := filepath.Join(m.dir, fmt.Sprintf("submodule-%.8x", sha256.Sum256([]byte(from.address()))))
	var haves []plumbing.Hash
	if last, _ := os.ReadFile(memo); m.fetched.HasEncodedObject(parseHash(string(last))) == nil {
		haves = append(haves, parseHash(string(last)))
	}
	_, err := remote.Retry(ctx, m.retry, func() (none struct{}, _ error) {
		err := from.download(ctx, m.fetched, commit, haves)
		if err == nil {
			return none, nil
		}
		_ = m.load() // frees the room that half a pack takes
		if errors.Is(err, plumbing.ErrObjectNotFound) || strings.Contains(err.Error(), "not our ref") {
			err = &job.Problem{Cause: fmt.Sprintf("%s does not have its commit %s", from.address(), commit), Remedy: "Push that commit there."}
		}
		return none, err
	})
	if err != nil {
		return err
	}
	return DiskProblem(os.WriteFile(memo, []byte(commit.String()), 0o644))
}
