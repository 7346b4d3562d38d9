package vcs

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"autofixd/internal/job"
)

// NewCommit is everything that decides a commit's hash.
type NewCommit struct {
	Tree, Parent, Message, AuthorName, AuthorEmail string
	Time                                           time.Time
	// Merged is a second parent, or empty.
	Merged string
}

// Commit writes a commit and returns its hash. The same input gives the same
// hash, unless a kind of key signs it whose signatures differ.
func (m *Mirror) Commit(commit NewCommit) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	parent, err := m.objects().commit(commit.Parent)
	if err != nil {
		return "", err
	}
	parents := []plumbing.Hash{parent.Hash}
	if commit.Merged != "" {
		merged, err := m.objects().commit(commit.Merged)
		if err != nil {
			return "", err
		}
		parents = append(parents, merged.Hash)
	}
	tree := parseHash(commit.Tree)
	if _, err := m.objects().get(plumbing.TreeObject, tree); err != nil {
		return "", err
	}
	plain := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "")
	author := object.Signature{
		Name:  strings.TrimSpace(plain.Replace(commit.AuthorName)),
		Email: strings.TrimSpace(plain.Replace(commit.AuthorEmail)),
		When:  commit.Time.UTC(),
	}
	made := &object.Commit{
		Author: author, Committer: author, TreeHash: tree, ParentHashes: parents,
		Message: strings.TrimSpace(strings.ReplaceAll(commit.Message, "\x00", "")) + "\n",
	}
	if err := sign(made, m.key); err != nil {
		return "", err
	}
	hash, err := m.putObject(made)
	if err != nil {
		return "", err
	}
	return hash.String(), nil
}

// Export returns a change's new objects as a git pack, for Import.
func (m *Mirror) Export(change job.Change) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	base, err := m.objects().commit(change.Base)
	if err != nil {
		return nil, err
	}
	objects, err := m.addedObjects(base.TreeHash, parseHash(change.Tree))
	if err != nil {
		return nil, err
	}
	contents, err := m.exportLFS(objects)
	if err != nil {
		return nil, err
	}
	return encodePack(append(objects, contents...))
}

// Import restores what Export saved, before or after the base is fetched.
func (m *Mirror) Import(pack []byte) error {
	parsed := memory.NewStorage()
	if err := packfile.UpdateObjectStorage(parsed, bytes.NewReader(pack)); err != nil {
		return &job.Problem{Err: err,
			Cause:  fmt.Sprintf("the saved change is damaged (%v)", err),
			Remedy: "Run the fix again with --force."}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, each := range parsed.Objects {
		if _, err := m.put(each); err != nil {
			return err
		}
	}
	return m.importLFS(parsed.Objects)
}

// addedObjects reads into memory what the tree after adds to before.
func (m *Mirror) addedObjects(before, after plumbing.Hash) ([]plumbing.EncodedObject, error) {
	hashes, err := m.objects().added(before, after)
	if err != nil {
		return nil, err
	}
	objects := make([]plumbing.EncodedObject, len(hashes))
	for i, hash := range hashes {
		if objects[i], err = m.objects().load(hash); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func encodePack(objects []plumbing.EncodedObject) ([]byte, error) {
	store := memory.NewStorage()
	var hashes []plumbing.Hash
	for _, each := range objects {
		if store.HasEncodedObject(each.Hash()) == nil {
			continue
		}
		hash, err := store.SetEncodedObject(each)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, hash)
	}
	var pack bytes.Buffer
	_, err := packfile.NewEncoder(&pack, store, false).Encode(hashes, 0)
	return pack.Bytes(), err
}
