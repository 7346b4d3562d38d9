package vcs

import (
	"fmt"
	"strings"
)

// Overlay returns base's tree with the files that each commit changes, as that
// commit has them. Nothing is merged: the caller sees to it that no two clash.
func (m *Mirror) Overlay(base string, commits []string) (tree string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	under, err := m.objects().commit(base)
	if err != nil {
		return "", err
	}
	edits := map[string]entry{}
	for _, hash := range commits {
		if err := m.objects().addEdits(edits, hash); err != nil {
			return "", err
		}
	}
	if len(edits) == 0 {
		return under.TreeHash.String(), nil
	}
	edited, err := m.editTree(under.TreeHash, edits)
	return edited.String(), err
}

func (s stores) addEdits(edits map[string]entry, hash string) error {
	commit, err := s.commit(hash)
	if err != nil {
		return err
	}
	if commit.NumParents() != 1 {
		return fmt.Errorf("commit %s has %d parents, not one", hash, commit.NumParents())
	}
	parent, err := s.commit(commit.ParentHashes[0].String())
	if err != nil {
		return err
	}
	return s.compare(parent.TreeHash, commit.TreeHash, nil, func(names []string, before, after entry) error {
		if after.isLeaf() {
			edits[strings.Join(names, "/")] = after
		} else if before.isLeaf() {
			edits[strings.Join(names, "/")] = entry{}
		}
		return nil
	})
}
