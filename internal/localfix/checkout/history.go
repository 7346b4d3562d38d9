package checkout

import (
	"context"
	"fmt"
	"strings"

	"autofixd/internal/job"
)

// Commit is one of the checkout's history.
type Commit struct {
	Hash, Subject string
	// Parent is the first, and empty for a commit that has none here.
	Parent  string
	IsMerge bool
	// Paths are those that differ from Parent.
	Paths []string
}

// Log returns up to most of HEAD's commits, newest first.
func (c *Checkout) Log(ctx context.Context, most int) ([]Commit, error) {
	if c.git.head(ctx) == "" {
		return nil, nil
	}
	return c.log(ctx, "--topo-order", fmt.Sprint("--max-count=", most), "HEAD")
}

// Find returns the commit that a person names.
func (c *Checkout) Find(ctx context.Context, name string) (Commit, error) {
	hash, err := c.git.line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	if err != nil || strings.HasPrefix(hash, "^") {
		return Commit{}, job.Misconfiguration(fmt.Sprintf("%s has no commit %q", c.Root, name),
			"Check the name, or run `git fetch --unshallow` there.")
	}
	found, err := c.log(ctx, "--max-count=1", hash)
	if err != nil {
		return Commit{}, err
	}
	return found[0], nil
}

func (c *Checkout) log(ctx context.Context, args ...string) (commits []Commit, _ error) {
	// No path starts with a slash, so one marks the start of a commit.
	always := []string{"--no-replace-objects", "log", "-z", "--name-only", "--no-renames", "--no-show-signature",
		"--diff-merges=first-parent", "--no-relative", "--encoding=UTF-8", "--format=/%H %P/%s"}
	fields, err := c.git.fields(ctx, append(append(always, args...), "--")...)
	for _, field := range fields {
		head, starts := strings.CutPrefix(strings.TrimPrefix(field, "\n"), "/")
		if !starts {
			last := &commits[len(commits)-1]
			last.Paths = append(last.Paths, strings.TrimPrefix(field, "\n"))
			continue
		}
		names, subject, _ := strings.Cut(head, "/")
		hashes := append(strings.Fields(names), "")
		commits = append(commits, Commit{
			Hash: hashes[0], Parent: hashes[1], Subject: subject, IsMerge: len(strings.Fields(names)) > 2,
		})
	}
	return commits, err
}

// CopyBefore writes the history up to a commit's parent into the empty bare repository gitDir,
// and no object or ref of any other commit.
func (c *Checkout) CopyBefore(ctx context.Context, gitDir string, commit Commit) (job.Base, error) {
	return job.Base{Branch: "main", Commit: commit.Parent}, c.copyHistory(ctx, c.into(gitDir), commit.Parent)
}

// CopyCommit adds the commit itself to what CopyBefore wrote.
func (c *Checkout) CopyCommit(ctx context.Context, gitDir string, commit Commit) error {
	return c.pack(ctx, c.into(gitDir), commit.Hash+"\n^"+commit.Parent+"\n")
}

// Folders are all that hold the repository's files and history, its other work trees included.
func (c *Checkout) Folders(ctx context.Context) []string {
	folders := []string{c.Root, c.Main, c.gitDir}
	listing, _ := c.git.line(ctx, "worktree", "list", "--porcelain") // git has been seen to work here
	for line := range strings.Lines(listing) {
		if folder, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree "); ok {
			folders = append(folders, folder)
		}
	}
	return folders
}
