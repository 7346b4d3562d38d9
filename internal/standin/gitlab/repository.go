package gitlab

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// repository is a project's bare repository.
type repository struct {
	*filesystem.Storage
	history history
}

// open reads the folder anew, since its owner may have written to it directly.
func (p *project) open() repository {
	return repository{filesystem.NewStorage(osfs.New(p.dir), cache.NewObjectLRUDefault()), p.history}
}

func branchName(name plumbing.ReferenceName) string {
	return strings.TrimPrefix(name.String(), "refs/heads/")
}

func (r repository) branches() (map[string]string, error) {
	references, err := r.IterReferences()
	if err != nil {
		return nil, err
	}
	branches := map[string]string{}
	return branches, references.ForEach(func(reference *plumbing.Reference) error {
		if reference.Name().IsBranch() {
			branches[branchName(reference.Name())] = reference.Hash().String()
		}
		return nil
	})
}

// tip is zero for a branch that does not exist.
func (r repository) tip(branch string) plumbing.Hash {
	reference, err := r.Reference(plumbing.NewBranchReferenceName(branch))
	if err != nil {
		return plumbing.ZeroHash
	}
	return reference.Hash()
}

func (r repository) setTip(branch string, commit plumbing.Hash) error {
	return r.SetReference(plumbing.NewHashReference(plumbing.NewBranchReferenceName(branch), commit))
}

// files is a tree by full path.
type files map[string]object.TreeEntry

func (r repository) filesAt(commit plumbing.Hash) (files, error) {
	all := files{}
	if commit.IsZero() {
		return all, nil
	}
	loaded, err := object.GetCommit(r, commit)
	if err != nil {
		return nil, err
	}
	tree, err := loaded.Tree()
	if err != nil {
		return nil, err
	}
	walker := object.NewTreeWalker(tree, true, nil)
	defer walker.Close()
	for {
		path, entry, err := walker.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		if entry.Mode != filemode.Dir {
			all[path] = entry
		}
	}
}

func (r repository) commitFiles(branch, author string, contents map[string]string, now time.Time) (string, error) {
	parent := cmp.Or(r.tip(branch), r.tip(defaultBranch))
	tree, err := r.filesAt(parent)
	if err != nil {
		return "", err
	}
	for path, content := range contents {
		blob := &plumbing.MemoryObject{}
		blob.SetType(plumbing.BlobObject)
		_, _ = blob.Write([]byte(content))
		if _, err := r.SetEncodedObject(blob); err != nil {
			return "", err
		}
		tree[path] = object.TreeEntry{Mode: cmp.Or(tree[path].Mode, filemode.Regular), Hash: blob.Hash()}
	}
	subject := "Change " + strings.Join(slices.Sorted(maps.Keys(contents)), ", ")
	err = r.commit(branch, author, subject, tree, now, parent)
	return r.tip(branch).String(), err
}

// merge takes each file that branch has changed as branch has it.
func (r repository) merge(branch, base string, removeBranch bool, now time.Time) error {
	ours, theirs := r.tip(base), r.tip(branch)
	_, forks, err := r.since([]plumbing.Hash{theirs}, ours)
	if err != nil || len(forks) == 0 {
		return cmp.Or(err, errors.New("the branch is gone or shares no history with its base"))
	}
	before, beforeErr := r.filesAt(forks[0])
	after, afterErr := r.filesAt(theirs)
	merged, mergedErr := r.filesAt(ours)
	if err := errors.Join(beforeErr, afterErr, mergedErr); err != nil {
		return err
	}
	maps.DeleteFunc(merged, func(path string, _ object.TreeEntry) bool { return before[path] != after[path] })
	for path, entry := range after {
		if entry != before[path] {
			merged[path] = entry
		}
	}
	if err := r.commit(base, "maintainer", "Merge branch '"+branch+"'", merged, now, ours, theirs); err != nil ||
		!removeBranch {
		return err
	}
	return r.RemoveReference(plumbing.NewBranchReferenceName(branch))
}

func (r repository) commit(branch, author, subject string, tree files, now time.Time, parents ...plumbing.Hash) error {
	root, err := r.writeTree(tree)
	if err != nil {
		return err
	}
	signature := object.Signature{Name: author, Email: author + "@example.invalid", When: now}
	hash, err := r.write(&object.Commit{
		Author: signature, Committer: signature, Message: subject + "\n", TreeHash: root,
		ParentHashes: slices.DeleteFunc(parents, plumbing.Hash.IsZero),
	})
	if err != nil {
		return err
	}
	return r.setTip(branch, hash)
}

func (r repository) writeTree(all files) (plumbing.Hash, error) {
	var tree object.Tree
	folders := map[string]files{}
	for path, entry := range all {
		name, rest, nested := strings.Cut(path, "/")
		if !nested {
			tree.Entries = append(tree.Entries, object.TreeEntry{Name: name, Mode: entry.Mode, Hash: entry.Hash})
			continue
		}
		if folders[name] == nil {
			folders[name] = files{}
		}
		folders[name][rest] = entry
	}
	for name, inside := range folders {
		hash, err := r.writeTree(inside)
		if err != nil {
			return hash, err
		}
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: hash})
	}
	slices.SortFunc(tree.Entries, func(a, b object.TreeEntry) int { return strings.Compare(sortName(a), sortName(b)) })
	return r.write(&tree)
}

func sortName(entry object.TreeEntry) string {
	if entry.Mode == filemode.Dir {
		return entry.Name + "/"
	}
	return entry.Name
}

func (r repository) write(value object.Object) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := value.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return r.SetEncodedObject(encoded)
}
