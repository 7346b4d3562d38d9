package checkout

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
)

const (
	// historyDepth keeps a long history from costing more time than it is worth to the fixer.
	historyDepth    = 1000
	snapshotMessage = "Uncommitted changes\n"
)

// Snapshot writes files, exactly as they are on disk, as a commit into the empty
// bare repository gitDir. The latest history comes before it, where it can be read.
func (c *Checkout) Snapshot(ctx context.Context, gitDir string, files []string, now time.Time) (job.Base, error) {
	branch, _ := c.git.line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	// The user's settings stay out, since some of them change what is written.
	into := c.git.in(gitDir, "GIT_DIR="+gitDir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	head := c.git.head(ctx)
	if head != "" {
		if err := c.copyHistory(ctx, into, head); ctx.Err() != nil {
			return job.Base{}, context.Cause(ctx)
		} else if err != nil {
			job.Recordf(ctx, job.EventNote, "the copy has no history, which is usual for a partial clone (%v)", err)
			head, _ = "", os.Remove(filepath.Join(gitDir, "shallow"))
		}
	}
	commit, err := c.commit(ctx, into, head, files, now)
	if err != nil {
		return job.Base{}, err
	}
	if _, differs := into.line(ctx, "diff-tree", "--quiet", head, commit); head != "" && differs == nil {
		commit = head
	}
	return job.Base{Branch: cmp.Or(branch, "HEAD"), Commit: commit}, nil
}

// copyHistory packs the objects from outside, so that git has no occasion to write
// to the checkout. They are copied, not borrowed: a sandbox that could read the
// checkout's objects could read its stashes and other branches.
func (c *Checkout) copyHistory(ctx context.Context, into git, head string) error {
	listing, err := c.git.line(ctx, "--no-replace-objects", "rev-list", "--parents", fmt.Sprint("--max-count=", historyDepth), head)
	if err != nil {
		return err
	}
	shallow, _ := os.ReadFile(filepath.Join(c.gitDir, "shallow"))
	if cuts := cutsOf(listing, strings.Fields(string(shallow))); len(cuts) > 0 {
		if err := os.WriteFile(filepath.Join(into.dir, "shallow"), []byte(strings.Join(cuts, "\n")+"\n"), 0o644); err != nil {
			return err
		}
	}
	reading := into.in(into.dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quote(filepath.Join(c.gitDir, "objects")))
	_, err = reading.run(ctx, strings.NewReader(head+"\n"), "pack-objects", "--quiet", "--revs", "--window=0", "--delta-base-offset", "objects/pack/pack")
	return err
}

// cutsOf returns the commits at which a listing of commits and their parents ends
// before the history does.
func cutsOf(listing string, shallow []string) []string {
	listed := map[string]bool{}
	for line := range strings.Lines(listing) {
		listed[strings.Fields(line)[0]] = true
	}
	var cuts []string
	for line := range strings.Lines(listing) {
		hashes := strings.Fields(line)
		if slices.Contains(shallow, hashes[0]) || slices.ContainsFunc(hashes[1:], func(parent string) bool { return !listed[parent] }) {
			cuts = append(cuts, hashes[0])
		}
	}
	return cuts
}

// commit uses fast-import, which applies no filter and converts no line ending.
func (c *Checkout) commit(ctx context.Context, into git, parent string, files []string, now time.Time) (string, error) {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := c.writeCommit(bufio.NewWriter(writer), parent, files, now)
		_ = writer.Close()
		written <- err
	}()
	_, err := into.run(ctx, reader, "fast-import", "--quiet", "--done", "--depth=0")
	_ = reader.Close()
	if unread, ok := errors.AsType[*job.Problem](<-written); ok && !errors.Is(unread, io.ErrClosedPipe) {
		return "", unread
	}
	if err != nil {
		return "", err
	}
	return into.line(ctx, "rev-parse", "refs/heads/snapshot")
}

func (c *Checkout) writeCommit(stream *bufio.Writer, parent string, files []string, now time.Time) error {
	_, _ = fmt.Fprintf(stream, "commit refs/heads/snapshot\ncommitter autofixd <autofixd@noreply.invalid> %d +0000\ndata %d\n%s",
		now.Unix(), len(snapshotMessage), snapshotMessage)
	if parent != "" {
		_, _ = fmt.Fprintf(stream, "from %s\ndeleteall\n", parent)
	}
	for _, name := range files {
		if err := c.writeFile(stream, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return &job.Problem{Err: err, Cause: fmt.Sprintf("cannot copy %s from the checkout (%v)", name, err),
				Remedy: "Make it readable and leave it alone for a moment, or have git ignore it."}
		}
	}
	_, _ = stream.WriteString("done\n")
	return stream.Flush()
}

func (c *Checkout) writeFile(stream io.Writer, name string) error {
	path := filepath.Join(c.Root, name)
	if target, err := os.Readlink(path); err == nil {
		_, err = fmt.Fprintf(stream, "M 120000 inline %s\ndata %d\n%s", quote(name), len(target), target)
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	mode := "100644"
	if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	_, _ = fmt.Fprintf(stream, "M %s inline %s\ndata %d\n", mode, quote(name), info.Size())
	_, err = io.CopyN(stream, file, info.Size())
	return err
}

func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}
