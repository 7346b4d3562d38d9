package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/vcs/lfs"
)

// commit stores files as `git add` would under their .gitattributes. It runs none of
// the user's filters, so what those have decrypted or generated stays as it is on disk.
func (c *Checkout) commit(ctx context.Context, into git, head string, files []string, now time.Time) (string, error) {
	if err := c.add(ctx, into, head, files); ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", &job.Problem{Err: err, Cause: fmt.Sprintf("cannot copy a file from the checkout (%v)", err),
			Remedy: "Make it readable and leave it alone for a moment, or have git ignore it."}
	}
	tree, err := into.line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "-m", "Uncommitted changes", tree}
	if head != "" {
		if committed, err := into.line(ctx, "rev-parse", head+"^{tree}"); err != nil || committed == tree {
			return head, err
		}
		args = append(args, "-p", head)
	}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		into = into.in(into.dir, role+"NAME=autofixd", role+"EMAIL=autofixd@noreply.invalid",
			fmt.Sprintf("%sDATE=%d +0000", role, now.Unix()))
	}
	return into.line(ctx, args...)
}

func (c *Checkout) add(ctx context.Context, into git, head string, files []string) error {
	onDisk := into.in(c.Root, "GIT_WORK_TREE="+c.Root)
	filters, err := onDisk.run(ctx, ended(files), "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return err
	}
	// The pointers have a work tree of their own.
	pointers := filepath.Join(into.dir, "pointers")
	defer os.RemoveAll(pointers)
	var plain, inLFS []string
	for answer := range slices.Chunk(strings.Split(filters, "\x00")[:3*len(files)], 3) {
		name := answer[0]
		if answer[2] != "lfs" || !holdsContent(filepath.Join(c.Root, name)) {
			plain = append(plain, name)
			continue
		}
		inLFS = append(inLFS, name)
		err := writePointer(filepath.Join(c.Root, name), filepath.Join(pointers, name), lfs.StoreIn(into.dir))
		if err != nil {
			return err
		}
	}
	update := []string{"update-index", "--add", "--remove", "-z", "--stdin"}
	if _, err := onDisk.run(ctx, ended(plain), update...); err != nil {
		return err
	}
	if len(inLFS) > 0 {
		if _, err := into.in(pointers, "GIT_WORK_TREE="+pointers).run(ctx, ended(inLFS), update...); err != nil {
			return err
		}
	}
	if head == "" {
		return nil
	}
	return keepUntouched(ctx, onDisk, head)
}

// holdsContent is false for a pointer, a link and an empty file, which git-lfs stores as they are.
func holdsContent(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	if info.Size() > lfs.MaxPointerSize {
		return true
	}
	content, _ := os.ReadFile(path)
	_, isPointer := lfs.Parse(content)
	return !isPointer
}

func writePointer(from, to string, store lfs.Store) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	pointer, err := store.Add(from)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(to, pointer.Text(), info.Mode().Perm())
}

// keepUntouched takes back what git has made of the files that were committed
// in spite of their attributes, and have not been edited since.
func keepUntouched(ctx context.Context, onDisk git, head string) error {
	modified, err := onDisk.fields(ctx, "diff-index", "--cached", "-z", "--diff-filter=M", head)
	if err != nil || len(modified) == 0 {
		return err
	}
	var names strings.Builder
	var committed []string
	for change := range slices.Chunk(modified, 2) {
		// It reads ":oldmode newmode oldhash newhash M".
		if fields := strings.Fields(change[0]); strings.HasPrefix(fields[1], "100") {
			fmt.Fprintln(&names, quote(change[1]))
			committed = append(committed, fmt.Sprintf("%s %s\t%s", fields[1], fields[2], change[1]))
		}
	}
	hashes, err := onDisk.run(ctx, strings.NewReader(names.String()), "hash-object", "--no-filters", "--stdin-paths")
	if err != nil {
		return err
	}
	var untouched []string
	for i, hash := range strings.Fields(hashes) {
		if strings.Fields(committed[i])[1] == hash {
			untouched = append(untouched, committed[i])
		}
	}
	_, err = onDisk.run(ctx, ended(untouched), "update-index", "-z", "--index-info")
	return err
}

// ended is the input of a command that was given -z.
func ended(fields []string) io.Reader {
	return strings.NewReader(strings.Join(append(slices.Clip(fields), ""), "\x00"))
}
