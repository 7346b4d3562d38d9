package vcs

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"autofixd/internal/job"
)

// A copy's own .git is for the project's scripts and the fixer. It borrows the
// mirror's objects, holds no token, and is never read back.

// contents maps paths to what is written there. A path that ends in a slash is a folder.
type contents map[string]string

// writeDotGit is for a repository whose files have just been checked out.
func (c *Clone) writeDotGit(root *os.Root, r *repository, onDisk checkedOut) error {
	tracked, err := onDisk.indexOf(r.path, r.files)
	if err != nil {
		return err
	}
	var settings bytes.Buffer
	if err := config.NewEncoder(&settings).Encode(c.configOf(r)); err != nil {
		return err
	}
	files := c.refsOf(r)
	maps.Copy(files, contents{"index": tracked, "config": settings.String(), "info/exclude": "",
		"objects/info/alternates": c.mirror.objectsDir() + "\n", "hooks/": "", "refs/heads/": "", "refs/tags/": ""})
	if r.path == "" {
		maps.Copy(files, headAt(c.base))
	} else {
		maps.Copy(files, headAt(job.Base{Branch: detachedHead, Commit: r.commit.String()}))
		if err := (contents{".git": "gitdir: " + relative(r.path, r.gitDir) + "\n"}).write(root, r.path); err != nil {
			return err
		}
	}
	return files.write(root, r.gitDir)
}

// indexOf tells git that the files in dir, as they are now, are unchanged.
func (onDisk checkedOut) indexOf(dir string, files map[string]entry) (string, error) {
	tracked := &index.Index{Version: 2}
	for name, file := range files {
		info := onDisk[path.Join(dir, name)]
		tracked.Entries = append(tracked.Entries, &index.Entry{
			Name: name, Hash: file.hash, Mode: file.mode, ModifiedAt: info.ModTime(), Size: uint32(info.Size())})
	}
	var encoded bytes.Buffer
	err := index.NewEncoder(&encoded).Encode(tracked)
	return encoded.String(), err
}

func relative(from, to string) string {
	steps, _ := filepath.Rel(from, to) // fails only if just one is absolute
	return steps
}

func (c *Clone) configOf(r *repository) *config.Config {
	settings := config.New()
	// A copy of the folder keeps a file's size and time, but not its inode.
	settings.Section("core").SetOption("repositoryformatversion", "0").SetOption("filemode", "true").
		SetOption("bare", "false").SetOption("checkStat", "minimal").SetOption("trustctime", "false")
	settings.Section("gc").SetOption("auto", "0")
	if r.path != "" {
		settings.Section("core").SetOption("worktree", relative(r.gitDir, r.path))
	}
	if r.origin != nil {
		settings.Section("remote").Subsection("origin").SetOption("url", r.origin.address()).
			SetOption("fetch", "+refs/heads/*:refs/remotes/origin/*")
	}
	if branch := c.branchOf(r); !r.refs.branches[branch].IsZero() {
		settings.Section("branch").Subsection(branch).SetOption("remote", "origin").
			SetOption("merge", "refs/heads/"+branch)
	}
	for _, inner := range r.submodules {
		if inner.origin != nil {
			settings.Section("submodule").Subsection(inner.name).SetOption("active", "true").
				SetOption("url", inner.origin.address())
		}
	}
	// git-lfs finds the mirror's store beside the objects that are borrowed.
	if _, err := exec.LookPath("git-lfs"); err == nil && !c.options.SkipLFS {
		settings.Section("filter").Subsection("lfs").SetOption("process", "git-lfs filter-process")
	}
	return settings
}

// branchOf names the one local branch of a fresh clone, if it has one.
func (c *Clone) branchOf(r *repository) string {
	branch := r.refs.head
	if r.path == "" {
		branch = c.base.Branch
	}
	if !isBranch(branch) {
		return ""
	}
	return branch
}

func isBranch(name string) bool { return name != detachedHead && validBranch(name) }

func (c *Clone) refsOf(r *repository) contents {
	var packed []string
	for name, tip := range r.refs.branches {
		if isBranch(name) {
			packed = append(packed, fmt.Sprintf("%s refs/remotes/origin/%s\n", tip, name))
		}
	}
	for name, tag := range r.refs.tagObjects {
		if validBranch(name) {
			packed = append(packed, fmt.Sprintf("%s refs/tags/%s\n", tag, name))
		}
	}
	files := contents{}
	if tip, branch := r.refs.branches[c.branchOf(r)], c.branchOf(r); r.path == "" && branch != "" {
		files["refs/heads/"+branch] = c.base.Commit + "\n"
	} else if !tip.IsZero() {
		files["refs/heads/"+branch] = tip.String() + "\n"
	}
	if head := r.refs.head; isBranch(head) && !r.refs.branches[head].IsZero() {
		files["refs/remotes/origin/HEAD"] = "ref: refs/remotes/origin/" + head + "\n"
	}
	if cuts, err := os.ReadFile(filepath.Join(c.mirror.dir, "shallow")); err == nil {
		files["shallow"] = string(cuts)
	}
	slices.Sort(packed)
	files["packed-refs"] = strings.Join(packed, "")
	return files
}

// UpdateRefs gives a copy that an earlier run made in dir the branches of today.
func (c *Clone) UpdateRefs(dir string) error {
	return inFolder(dir, func(root *os.Root) error {
		for _, each := range c.repositories {
			if err := c.refsOf(each).write(root, each.gitDir); err != nil {
				return err
			}
		}
		return nil
	})
}

// StartBranch puts the copy in dir on a new branch at the same commit,
// and keeps out of its git status the new files that Stage leaves out.
func StartBranch(dir string, branch job.Base, byproducts Byproducts) error {
	files := headAt(branch)
	var exclude strings.Builder
	exclude.WriteString(cacheRules)
	for _, name := range byproducts.tops() {
		if !strings.Contains(name, "\n") {
			fmt.Fprintf(&exclude, "/%s\n", literal(name))
		}
	}
	files["info/exclude"] = exclude.String()
	return inFolder(dir, func(root *os.Root) error { return files.write(root, ".git") })
}

func headAt(at job.Base) contents {
	if !isBranch(at.Branch) {
		return contents{"HEAD": at.Commit + "\n"}
	}
	ref := "refs/heads/" + at.Branch
	return contents{"HEAD": "ref: " + ref + "\n", ref: at.Commit + "\n"}
}

// write goes through no link, and replaces whatever is in the way.
func (c contents) write(root *os.Root, dir string) error {
	for name, content := range c {
		file := path.Join(dir, name)
		if strings.HasSuffix(name, "/") {
			if err := makeFolders(root, file); err != nil {
				return err
			}
			continue
		}
		if err := makeRoom(root, file); err != nil {
			return err
		}
		if err := root.WriteFile(file, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
