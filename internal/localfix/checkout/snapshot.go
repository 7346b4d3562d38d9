package checkout

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// historyDepth keeps a long history from costing more time than it is worth to the fixer.
const historyDepth = 1000

// Snapshot writes files as a commit into the empty bare repository gitDir, unless they
// are HEAD's. The latest history comes before it, where it can be read.
func (c *Checkout) Snapshot(ctx context.Context, gitDir string, files []string, now time.Time) (job.Base, error) {
	into, head := c.into(gitDir), c.git.head(ctx)
	if head != "" {
		if err := c.copyHistory(ctx, into, head); ctx.Err() != nil {
			return job.Base{}, context.Cause(ctx)
		} else if err != nil {
			progress.Recordf(ctx, progress.Info,
				"the copy has no history, which is usual for a partial clone (%v)", err)
			head, _ = "", os.Remove(filepath.Join(gitDir, "shallow"))
		}
	}
	commit, err := c.commit(ctx, into, head, files, now)
	if err != nil {
		return job.Base{}, err
	}
	return job.Base{Branch: c.branch(ctx), Commit: commit}, nil
}

func (c *Checkout) branch(ctx context.Context) string {
	branch, _ := c.git.line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	return cmp.Or(branch, "HEAD")
}

// into runs git on another repository. The user's settings stay out, since some of them change what is written.
func (c *Checkout) into(gitDir string) git {
	return c.git.in(gitDir, "GIT_DIR="+gitDir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
}

// pack copies the objects that revisions, one on each line, lead to.
func (c *Checkout) pack(ctx context.Context, into git, revisions string) error {
	reading := into.in(into.dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quote(filepath.Join(c.gitDir, "objects")))
	_, err := reading.run(ctx, strings.NewReader(revisions),
		"pack-objects", "--quiet", "--revs", "--window=0", "--delta-base-offset", "objects/pack/pack")
	return err
}

// copyHistory packs the objects from outside, so that git has no occasion to write
// to the checkout. They are copied, not borrowed: a sandbox that could read the
// checkout's objects could read its stashes and other branches.
func (c *Checkout) copyHistory(ctx context.Context, into git, head string) error {
	listing, err := c.git.line(ctx, "--no-replace-objects", "rev-list", "--parents",
		fmt.Sprint("--max-count=", historyDepth), head)
	if err != nil {
		return err
	}
	shallow, _ := os.ReadFile(filepath.Join(c.gitDir, "shallow"))
	if cuts := cutsOf(listing, strings.Fields(string(shallow))); len(cuts) > 0 {
		err := os.WriteFile(filepath.Join(into.dir, "shallow"), []byte(strings.Join(cuts, "\n")+"\n"), 0o644)
		if err != nil {
			return err
		}
	}
	refs, objects, err := c.refsInto(ctx, listing)
	if err != nil {
		return err
	}
	if err := c.pack(ctx, into, objects+head+"\n"); err != nil {
		return err
	}
	if target, err := c.git.line(ctx, "symbolic-ref", "--quiet", originRefs+"HEAD"); err == nil {
		if _, err := into.line(ctx, "symbolic-ref", "HEAD", asBranch(target)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(into.dir, "packed-refs"), []byte(refs), 0o644)
}

const originRefs = "refs/remotes/origin/"

// asBranch names a ref as the repository of a snapshot has it, which stands for origin.
func asBranch(ref string) string { return strings.Replace(ref, originRefs, "refs/heads/", 1) }

// refsInto returns the tags and origin's branches that point into a listing of
// commits, as the lines of packed-refs and as those of their objects.
func (c *Checkout) refsInto(ctx context.Context, listing string) (refs, objects string, err error) {
	listed := listedIn(listing)
	all, err := c.git.line(ctx, "for-each-ref",
		"--format=%(refname) %(objectname) %(*objectname)", "refs/tags", originRefs)
	for line := range strings.Lines(all) {
		if fields := strings.Fields(line); listed[fields[len(fields)-1]] && fields[0] != originRefs+"HEAD" {
			refs, objects = refs+fields[1]+" "+asBranch(fields[0])+"\n", objects+fields[1]+"\n"
		}
	}
	return refs, objects, err
}

func listedIn(listing string) map[string]bool {
	listed := map[string]bool{}
	for line := range strings.Lines(listing) {
		listed[strings.Fields(line)[0]] = true
	}
	return listed
}

// cutsOf returns the commits at which a listing of commits and their parents ends
// before the history does.
func cutsOf(listing string, shallow []string) []string {
	listed := listedIn(listing)
	var cuts []string
	for line := range strings.Lines(listing) {
		hashes := strings.Fields(line)
		if slices.Contains(shallow, hashes[0]) ||
			slices.ContainsFunc(hashes[1:], func(parent string) bool { return !listed[parent] }) {
			cuts = append(cuts, hashes[0])
		}
	}
	return cuts
}

func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}
