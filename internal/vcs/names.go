package vcs

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/job"
)

const (
	// DefaultPrefix is still looked under when a project has another.
	DefaultPrefix Prefix = "autofix/"
	// maxBranchID keeps a branch's name well within a file name's limit.
	maxBranchID = 100
)

var (
	notInBranch = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	// dotGit matches the names that some file system takes for .git, once the
	// characters that macOS ignores are gone.
	dotGit         = regexp.MustCompile(`(?i)(^|\\)(\.git|git~1)[. ]*($|[\\:])`)
	ignoredByMacOS = regexp.MustCompile(`[\x{200c}-\x{200f}\x{202a}-\x{202e}\x{206a}-\x{206f}\x{feff}]`)
)

// Prefix starts the names of the branches that autofixd makes. Empty stands for DefaultPrefix.
type Prefix string

// Starts reports whether a branch lies under the prefix.
func (p Prefix) Starts(branch string) bool {
	return strings.HasPrefix(branch, string(cmp.Or(p, DefaultPrefix)))
}

// Branch returns the prefix and the short id, with -2, -3 and so on for later
// attempts. It is a valid name whatever the id holds.
func (p Prefix) Branch(shortID string, attempt int) string {
	name := string(cmp.Or(p, DefaultPrefix)) + idInBranch(shortID)
	if attempt > 1 {
		name += "-" + strconv.Itoa(attempt)
	}
	return name
}

func idInBranch(shortID string) string {
	id := strings.Trim(notInBranch.ReplaceAllString(shortID, "-"), "-")
	if len(id) > maxBranchID {
		// The end is what tells a project's errors apart.
		id = id[:maxBranchID/2] + id[len(id)-maxBranchID/2:]
	}
	return cmp.Or(id, "error")
}

// namedAfter reports whether Branch gives that name to the short id, under any prefix.
func namedAfter(branch, shortID string) bool {
	return regexp.MustCompile(idInBranch(shortID) + `(?:-\d+)?$`).MatchString(branch)
}

// ID is a branch's name without this prefix, or without an earlier one's folders.
func (p Prefix) ID(branch string) string { return path.Base(strings.TrimPrefix(branch, string(p))) }

func validBranch(name string) bool { return plumbing.NewBranchReferenceName(name).Validate() == nil }

// safeName reports whether git would check out a file or folder of this name.
func safeName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\x00") &&
		(plainlyNotGit(name) || !dotGit.MatchString(ignoredByMacOS.ReplaceAllString(name, "")))
}

// plainlyNotGit spares nearly every name the patterns, which are slow.
func plainlyNotGit(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) &&
		!strings.Contains(strings.ToLower(name), "git")
}

func safePath(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return !safeName(name) })
}

func unsafePath(path string) error {
	return &job.Problem{
		Cause:  fmt.Sprintf("the path %q is not safe to write, and git refuses it too", path),
		Remedy: "Remove it from the repository."}
}
