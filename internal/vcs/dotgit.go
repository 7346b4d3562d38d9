package vcs

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"autofixd/internal/job"
)

// The throwaway .git lets commands use git diff, log, status and blame. It
// borrows the mirror's objects, has no remote, and is never read back.
const (
	// A copy keeps a file's size and time but not its inode.
	throwawayConfig = `[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	checkStat = minimal
	trustctime = false
[gc]
	auto = 0
`
	// Files are written as they are stored, so git must not convert them.
	throwawayAttributes = "* -text -filter -ident -working-tree-encoding\n"
)

func (m *Mirror) writeDotGit(root *os.Root, base job.Base, files map[string]entry, filled *filling) error {
	tracked := &index.Index{Version: 2}
	for name, file := range files {
		tracked.Entries = append(tracked.Entries, &index.Entry{
			Name: name, Hash: file.hash, Mode: file.mode, ModifiedAt: filled.modified, Size: uint32(filled.sizes[file.hash]),
		})
	}
	var encoded bytes.Buffer
	if err := index.NewEncoder(&encoded).Encode(tracked); err != nil {
		return err
	}
	contents := headFiles(base)
	contents["config"] = throwawayConfig
	contents["index"] = encoded.String()
	contents["info/attributes"] = throwawayAttributes
	contents["objects/info/alternates"] = m.ObjectsDir() + "\n"
	if shallow, err := os.ReadFile(path.Join(m.dir, "shallow")); err == nil {
		contents["shallow"] = string(shallow)
	}
	if err := makeFolders(root, ".git/refs/heads"); err != nil {
		return err
	}
	return writeInDotGit(root, contents)
}

// StartBranch puts the filled folder dir on a new branch at the same commit,
// and keeps out of its git status the new files that Stage leaves out.
func StartBranch(dir string, branch job.Base, byproducts Byproducts) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return DiskProblem(err)
	}
	defer root.Close()
	contents := headFiles(branch)
	var exclude strings.Builder
	exclude.WriteString(cacheRules)
	for _, name := range byproducts.tops() {
		if !strings.Contains(name, "\n") {
			fmt.Fprintf(&exclude, "/%s\n", globSyntax.ReplaceAllString(name, `\$0`))
		}
	}
	contents["info/exclude"] = exclude.String()
	return DiskProblem(writeInDotGit(root, contents))
}

func headFiles(at job.Base) map[string]string {
	if at.Branch == detachedHead || !validBranch(at.Branch) {
		return map[string]string{"HEAD": at.Commit + "\n"}
	}
	ref := "refs/heads/" + at.Branch
	return map[string]string{"HEAD": "ref: " + ref + "\n", ref: at.Commit + "\n"}
}

func writeInDotGit(root *os.Root, contents map[string]string) error {
	for name, content := range contents {
		name = path.Join(".git", name)
		if err := makeFolders(root, path.Dir(name)); err != nil {
			return err
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
