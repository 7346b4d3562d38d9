package backtest

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
)

const (
	// searched bounds the history that is read.
	searched = 5000
	// triedPerCase ends a search in which commit after commit cannot be used, each at the cost of a setup.
	triedPerCase = 4
)

var (
	fixesBug = regexp.MustCompile(
		`(?i)\b((bug|hot)?fix(e[sd]|ing)?|bugs?|crash(es|ing)?|panics?|regression|prevents?|avoids?)\b`)
	// otherWork is what such words are also used for.
	otherWork = regexp.MustCompile(`(?i)^\W*(revert|feat|chore|docs?|ci|build|style|refactor|perf|tests?)\b|` +
		`^Merge .*\b(main|master|develop)'? (of|into)\b|\b(typos?|spelling|lint\w*|flaky|deps|dependenc\w+)\b|\bfix(e[sd])? (the )?(tests?|ci|build|docs?)\b`)
	prose = regexp.MustCompile(
		`(?i)\.(md|mdx|rst|txt|adoc)$|(^|/)(changelog|changes|news|authors|contributors)[^/.]*$|^docs?/`)
)

// candidates returns the commits to go through, and how many of them are wanted as cases.
func (b *Backtest) candidates(ctx context.Context) (commits []checkout.Commit, wanted int, _ error) {
	for _, name := range b.Commits {
		commit, err := b.Source.Find(ctx, name)
		if err != nil {
			return nil, 0, err
		}
		if !slices.ContainsFunc(commits, func(other checkout.Commit) bool { return other.Hash == commit.Hash }) {
			commits = append(commits, commit)
		}
	}
	if len(commits) > 0 {
		return commits, len(commits), nil
	}
	commits, err := b.Source.Log(ctx, searched)
	if err != nil {
		return nil, 0, err
	}
	read := len(commits)
	commits = slices.DeleteFunc(commits, func(commit checkout.Commit) bool {
		return !fixesBug.MatchString(commit.Subject) || otherWork.MatchString(commit.Subject) || b.unfit(commit) != ""
	})
	commits = withoutRepeats(commits)
	if len(commits) == 0 {
		return nil, 0, &job.Problem{
			Cause: fmt.Sprintf("none of the last %d commits says that it fixes a bug and changes both code and tests",
				read),
			Remedy: "Name such a commit with --commit. A shallow clone needs `git fetch --unshallow` first.",
		}
	}
	return commits[:min(len(commits), triedPerCase*min(b.Last, searched))], b.Last, nil
}

// withoutRepeats keeps a merge only where its branch has the test and the fix in separate commits.
// A branch's own commits follow its merge.
func withoutRepeats(commits []checkout.Commit) (kept []checkout.Commit) {
	for i, commit := range commits {
		holdsNext := i+1 < len(commits) && commits[i+1].Hash != commit.Parent &&
			!slices.ContainsFunc(commits[i+1].Paths, func(file string) bool {
				return !slices.Contains(commit.Paths, file)
			})
		if !commit.IsMerge || !holdsNext {
			kept = append(kept, commit)
		}
	}
	return kept
}

// unfit says, from its paths alone, why a commit cannot be a case.
func (b *Backtest) unfit(commit checkout.Commit) string {
	dir := path.Clean(b.Mapping.Dir)
	own := slices.DeleteFunc(slices.Clone(commit.Paths), func(file string) bool {
		return dir != "." && !strings.HasPrefix(file, dir+"/")
	})
	isCode := func(file string) bool { return !b.IsTestFile(file) && !prose.MatchString(file) }
	switch {
	case commit.Parent == "":
		return "it has no parent in this clone"
	case !slices.ContainsFunc(own, b.IsTestFile):
		return "it changes no test of the project"
	case !slices.ContainsFunc(commit.Paths, isCode):
		return "it changes no code"
	}
	return ""
}
