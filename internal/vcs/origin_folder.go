package vcs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"autofixd/internal/job"
)

// folderOrigin is a repository on this host. It is read and written directly:
// running git would hand the daemon's secrets to its hooks, and go-git's
// in-process server fails on shallow clones and rewritten history.
type folderOrigin string

func (o folderOrigin) address() string { return string(o) }

// use opens the repository, whether bare, a checkout or a linked work tree.
// common is the folder that holds its objects and branches.
func (o folderOrigin) use(do func(store *filesystem.Storage, common string) error) error {
	own := string(o)
	if _, err := os.Stat(filepath.Join(own, ".git")); err == nil {
		own = followPointer(own, ".git", "gitdir: ", filepath.Join(own, ".git"))
	}
	if _, err := os.Stat(filepath.Join(own, "HEAD")); err != nil {
		return &job.Problem{Kind: job.Refused, Err: err,
			Cause:  fmt.Sprintf("there is no git repository at %s (%v)", o, errors.Unwrap(err)),
			Remedy: "Check repo in the config. In a container, the folder must be mounted."}
	}
	common := followPointer(own, "commondir", "", own)
	store := filesystem.NewStorageWithOptions(dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(common)),
		cache.NewObjectLRUDefault(), filesystem.Options{KeepDescriptors: true})
	defer store.Close()
	err := do(store, common)
	if _, described := errors.AsType[*job.Problem](err); described || err == nil {
		return err
	}
	return &job.Problem{Err: err,
		Cause: fmt.Sprintf("cannot use the repository at %s (%v)", o, err),
		Remedy: "Check its permissions and `git fsck`. " +
			"Partial and shared clones, SHA-256 and reftable repositories are not supported."}
}

// followPointer returns the path that a file in dir holds, or otherwise.
func followPointer(dir, name, prefix, otherwise string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return otherwise
	}
	path := strings.TrimPrefix(strings.TrimSpace(string(text)), prefix)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (o folderOrigin) list(context.Context) (listing, error) {
	found := newListing()
	err := o.use(func(store *filesystem.Storage, _ string) error {
		refs, err := store.IterReferences()
		if err != nil {
			return err
		}
		if found.shallow, err = store.Shallow(); err != nil {
			return err
		}
		return refs.ForEach(func(ref *plumbing.Reference) error {
			branch, isBranch := strings.CutPrefix(ref.Name().String(), "refs/heads/")
			switch direct := ref.Type() == plumbing.HashReference; {
			case isBranch && direct:
				found.branches[branch] = ref.Hash()
			case ref.Name().IsTag() && direct:
				commit := ref.Hash()
				if annotated, err := object.GetTag(store, commit); err == nil {
					commit = annotated.Target
				}
				tag := strings.TrimPrefix(ref.Name().String(), "refs/tags/")
				found.tags[tag], found.tagObjects[tag] = commit, ref.Hash()
			case ref.Name() == plumbing.HEAD && direct:
				found.head, found.branches[detachedHead] = detachedHead, ref.Hash()
			case ref.Name() == plumbing.HEAD:
				found.head = strings.TrimPrefix(ref.Target().String(), "refs/heads/")
			}
			return nil
		})
	})
	return found, err
}

func (o folderOrigin) download(ctx context.Context, into *filesystem.Storage, tips, _ []plumbing.Hash) error {
	return o.use(func(store *filesystem.Storage, _ string) error {
		wanted, err := missingObjects(ctx, store, into, tips)
		if err != nil {
			return err
		}
		reader, writer := io.Pipe()
		encoded := make(chan error, 1)
		go func() {
			// A window of one keeps the deltas that exist and looks for no more.
			_, err := packfile.NewEncoder(writer, store, false).Encode(wanted, 1)
			writer.CloseWithError(err)
			encoded <- err
		}()
		defer context.AfterFunc(ctx, func() { _ = reader.Close() })()
		written := addPack(ctx, into, reader)
		_ = reader.Close()
		if err := <-encoded; err != nil && !errors.Is(err, io.ErrClosedPipe) {
			return err
		}
		return DiskProblem(written)
	})
}

// missingObjects lists the commits from tips that into lacks, with what each
// adds to its first parent.
func missingObjects(
	ctx context.Context, from, into *filesystem.Storage, tips []plumbing.Hash,
) ([]plumbing.Hash, error) {
	shallow, err := from.Shallow()
	if err != nil {
		return nil, err
	}
	wanted := map[plumbing.Hash]bool{}
	for queue := slices.Clone(tips); len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		if wanted[queue[0]] || into.HasEncodedObject(queue[0]) == nil {
			continue
		}
		found, err := object.GetObject(from, queue[0])
		if err != nil {
			return nil, err
		}
		var before, after plumbing.Hash
		switch found := found.(type) {
		case *object.Tag:
			queue = append(queue, found.Target)
		case *object.Tree:
			after = found.Hash
		case *object.Commit:
			after = found.TreeHash
			if found.NumParents() > 0 && !slices.Contains(shallow, found.Hash) {
				parent, err := found.Parent(0)
				if err != nil {
					return nil, err
				}
				before, queue = parent.TreeHash, append(queue, found.ParentHashes...)
			}
		}
		added, err := stores{from}.added(before, after)
		if err != nil {
			return nil, err
		}
		for _, hash := range append(added, queue[0]) {
			wanted[hash] = true
		}
	}
	return slices.Collect(maps.Keys(wanted)), ctx.Err()
}

func (o folderOrigin) move(
	_ context.Context, branch string, from, commit plumbing.Hash, objects []plumbing.EncodedObject,
) error {
	return o.use(func(store *filesystem.Storage, common string) error {
		if err := o.checkNotCheckedOut(common, branch); err != nil {
			return err
		}
		for _, each := range objects {
			if err := checkParents(store, each); err != nil {
				return err
			}
			if _, err := store.SetEncodedObject(each); err != nil {
				return err
			}
		}
		return setBranch(store, common, branch, from, commit)
	})
}

// checkParents does what a server does for itself: it refuses a commit whose history is not there.
func checkParents(store *filesystem.Storage, encoded plumbing.EncodedObject) error {
	if encoded.Type() != plumbing.CommitObject {
		return nil
	}
	commit, err := object.DecodeCommit(store, encoded)
	if err != nil {
		return err
	}
	for _, parent := range commit.ParentHashes {
		if _, err := object.GetCommit(store, parent); err != nil {
			return noSuchCommit(parent.String())
		}
	}
	return nil
}
