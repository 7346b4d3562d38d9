package vcs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"autofixd/internal/job"
)

// draftPrefix starts the name of a file that is about to become a branch.
const draftPrefix = "tmp_ref_"

// setBranch writes a branch's file so that git, working beside it, loses nothing.
func setBranch(store *filesystem.Storage, common, branch string, from, commit plumbing.Hash) error {
	ref, drafts := filepath.Join(common, "refs", "heads", branch), filepath.Join(common, "objects")
	lock := ref + ".lock"
	clearOwnLock(lock, drafts)
	draft := filepath.Join(drafts, draftPrefix+commit.String())
	// A draft that a kill left may be the branch's own file, under a second name.
	_ = os.Remove(draft)
	defer os.Remove(draft)
	if err := errors.Join(os.MkdirAll(filepath.Dir(ref), 0o777),
		os.WriteFile(draft, []byte(commit.String()+"\n"), 0o666)); err != nil {
		return err
	}
	// A link appears whole and never replaces a file.
	if from.IsZero() {
		return os.Link(draft, ref)
	}
	if err := os.Link(draft, lock); errors.Is(err, fs.ErrExist) {
		return &job.Problem{Kind: job.Transient, Err: err,
			Cause:  "git has locked the branch " + branch,
			Remedy: "If no git is running there, delete " + lock + "."}
	} else if err != nil {
		return err
	}
	current, err := store.Reference(plumbing.NewBranchReferenceName(branch))
	if err == nil && current.Hash() != from {
		err = ErrBranchTaken
	}
	if err == nil {
		err = os.Rename(lock, ref)
	}
	if err != nil {
		_ = os.Remove(lock)
	}
	return err
}

// clearOwnLock removes a lock that a kill left behind. Ours, unlike git's, is a
// second name of a draft.
func clearOwnLock(lock, drafts string) {
	locked, err := os.Stat(lock)
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(drafts)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), draftPrefix) && os.SameFile(info, locked) {
			_ = os.Remove(lock)
			_ = os.Remove(filepath.Join(drafts, entry.Name()))
		}
	}
}

// checkNotCheckedOut refuses what git does: a work tree whose branch is moved
// under it shows the new commit as undone.
func (o folderOrigin) checkNotCheckedOut(common, branch string) error {
	heads := []string{filepath.Join(common, "HEAD")}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range linked {
		heads = append(heads, filepath.Join(common, "worktrees", entry.Name(), "HEAD"))
	}
	for _, head := range heads {
		if text, err := os.ReadFile(head); err == nil && strings.TrimSpace(string(text)) == "ref: refs/heads/"+branch {
			return &job.Problem{
				Cause:  fmt.Sprintf("the branch %s is checked out in a work tree of %s", branch, o),
				Remedy: "Check out another branch there, and use a clone for this one."}
		}
	}
	return nil
}
