package vcs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/phrase"
	"autofixd/internal/vcs/lfs"
)

// lfsConfig is what counts of a repository's .lfsconfig.
type lfsConfig struct{ url, include, exclude string }

func (s stores) lfsConfig(file entry) lfsConfig {
	if !file.isFile() {
		return lfsConfig{}
	}
	text, err := s.readBlob(".lfsconfig", file.hash)
	parsed := config.New()
	if err != nil || config.NewDecoder(bytes.NewReader(text)).Decode(parsed) != nil {
		return lfsConfig{}
	}
	section := parsed.Section("lfs")
	return lfsConfig{
		url:     cmp.Or(section.Option("url"), parsed.Section("remote").Subsection("origin").Option("lfsurl")),
		include: section.Option("fetchinclude"), exclude: section.Option("fetchexclude"),
	}
}

func (c lfsConfig) fetches(name string) bool {
	matches := func(patterns string) bool {
		return slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool {
			return gitignore.ParsePattern(strings.TrimSpace(pattern), nil).Match(strings.Split(name, "/"), false) ==
				gitignore.Exclude
		})
	}
	return (c.include == "" || matches(c.include)) && (c.exclude == "" || !matches(c.exclude))
}

// pointer reads a blob only if it is small enough to be one.
func (s stores) pointer(hash plumbing.Hash) (lfs.Pointer, bool) {
	if size, err := s.blobSize(hash); err != nil || size > lfs.MaxPointerSize {
		return lfs.Pointer{}, false
	}
	content, _ := s.readBlob("", hash)
	return lfs.Parse(content)
}

// mentionsLFS spares other repositories the search for pointers.
func (s stores) mentionsLFS(files map[string]entry) bool {
	for name, file := range attributeFiles(files) {
		if text, _ := s.readBlob(name, file.hash); bytes.Contains(text, []byte("filter=lfs")) {
			return true
		}
	}
	return false
}

// fetchLFS brings in the content of the pointers among files, which are r's. No
// failure of the server is an error, since the checks may well do without them.
func (c *Clone) fetchLFS(ctx context.Context, r *repository, files map[string]entry) error {
	m, objects := c.mirror, c.mirror.openForMany()
	defer objects.close()
	if c.options.SkipLFS || r.origin == nil || !objects.mentionsLFS(files) {
		return nil
	}
	settings, wanted := objects.lfsConfig(r.files[".lfsconfig"]), map[lfs.Pointer]bool{}
	for name, file := range files {
		if pointer, ok := objects.pointer(file.hash); ok && settings.fetches(name) && m.lfsStoreOf(pointer) == "" {
			wanted[pointer] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	progress.Recordf(ctx, progress.Info, "fetching %s from Git LFS", phrase.Count(len(wanted), "file"))
	server := r.origin.lfsServer(settings.url, m.retry)
	maps.Copy(c.unfetched, server.Download(ctx, slices.Collect(maps.Keys(wanted)), m.fetchedLFS()))
	return context.Cause(ctx)
}

// missingLFS has one entry for each cause.
func missingLFS(failures map[string]error) []job.Missing {
	var missing []job.Missing
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		cause, remedy := explain(DiskProblem(failures[name]))
		at := slices.IndexFunc(missing, func(m job.Missing) bool { return m.Cause == cause })
		if at < 0 {
			at, missing = len(missing), append(missing, job.Missing{InLFS: true, Cause: cause, Remedy: remedy})
		}
		missing[at].Paths = append(missing[at].Paths, name)
	}
	for i, each := range missing {
		missing[i].What = "the Git LFS content of " + listPaths(each.Paths, maxNamedMissing)
	}
	return missing
}

const maxNamedMissing = 5

func explain(err error) (cause, remedy string) {
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		return problem.Cause, problem.Remedy
	}
	return err.Error(), ""
}
