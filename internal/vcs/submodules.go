package vcs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

// maxSubmodules counts nested ones too, since they can multiply.
const maxSubmodules = 200

// fetchSubmodules adds those of parent to the clone. One that is elsewhere, or
// that the forge will not give, stays empty: the checks may well do without it.
func (c *Clone) fetchSubmodules(ctx context.Context, parent *repository) error {
	m := c.mirror
	for _, name := range linksIn(parent.files) {
		inner := &repository{path: parent.join(name), name: name, commit: parent.files[name].hash}
		if len(c.repositories) > maxSubmodules {
			return tooLarge(inner.path, maxSubmodules, "submodules")
		}
		err := m.locate(parent, inner)
		if err == nil {
			err = m.fetchSubmodule(ctx, inner)
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case m.has(inner.commit):
		case job.KindOf(err) == job.Transient:
			return err
		default:
			c.emptySubmodules = append(c.emptySubmodules, missingSubmodule(inner.path, err))
			continue
		}
		if _, inner.files, err = m.filesOf(inner.commit.String()); err != nil {
			return err
		}
		inner.gitDir = path.Join(parent.gitDir, "modules", inner.name)
		parent.submodules, c.repositories = append(parent.submodules, inner), append(c.repositories, inner)
	}
	return nil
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

func missingSubmodule(name string, err error) job.Missing {
	cause, remedy := explain(err)
	// The remedy of a refusal speaks of repo in the config.
	if job.KindOf(err) == job.Refused || remedy == "" {
		remedy = "Check its address in .gitmodules, and let the token read it. " +
			"If it is public, setup can fetch it with `git submodule update --init`."
	}
	return job.Missing{What: "the submodule " + quotePath(name), Paths: []string{name}, Cause: cause, Remedy: remedy}
}

// locate sets inner's origin and name from the .gitmodules of its parent. Until
// then its name is its path there.
func (m *Mirror) locate(parent, inner *repository) (err error) {
	file := parent.files[".gitmodules"]
	if !file.isFile() || parent.origin == nil {
		return errNoAddress
	}
	text, err := m.objects().readBlob(".gitmodules", file.hash)
	modules := config.NewModules()
	if err != nil || modules.Unmarshal(text) != nil {
		return errors.New(".gitmodules cannot be read")
	}
	for _, key := range slices.Sorted(maps.Keys(modules.Submodules)) {
		if module := modules.Submodules[key]; path.Clean(module.Path) == inner.name {
			inner.origin, err = parent.origin.beside(inner.name, module.URL)
			if safePath(key) {
				inner.name = key
			}
			return err
		}
	}
	return errNoAddress
}

var errNoAddress = errors.New(".gitmodules has no address for it")

// fetchSubmodule asks for the commit itself if no branch or tag leads to it.
func (m *Mirror) fetchSubmodule(ctx context.Context, r *repository) (err error) {
	r.refs, err = m.fetchRefs(ctx, r.origin, nil)
	if m.has(r.commit) || err != nil && job.KindOf(err) != job.Lasting {
		return err
	}
	haves := slices.Collect(maps.Values(r.refs.branches))
	_, err = remote.Retry(ctx, m.retry, func() (none struct{}, _ error) {
		err := m.download(ctx, r.origin, []plumbing.Hash{r.commit}, haves[:min(len(haves), maxRefHaves)],
			r.refs.shallow)
		if errors.Is(err, plumbing.ErrObjectNotFound) || err != nil && strings.Contains(err.Error(), "not our ref") {
			return none, &job.Problem{Remedy: "Push that commit there.",
				Cause: fmt.Sprintf("%s does not have its commit %s", r.origin.address(), r.commit)}
		}
		return none, err
	})
	return err
}
