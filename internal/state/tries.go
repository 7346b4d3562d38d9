package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// triesFolder has an empty file for each try under way. They are not rows because
// a full disk still lets a file be deleted, and so is told apart from a kill.
const triesFolder = "tries"

// OpenTry records that work on a case has begun.
func (s *Store) OpenTry(caseID string) error {
	dir := filepath.Join(s.dir, triesFolder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return s.trouble(err)
	}
	return s.trouble(os.WriteFile(filepath.Join(dir, caseID), nil, 0o600))
}

// CloseTry records that it has ended, in whatever way.
func (s *Store) CloseTry(caseID string) error {
	if err := os.Remove(filepath.Join(s.dir, triesFolder, caseID)); !errors.Is(err, fs.ErrNotExist) {
		return s.trouble(err)
	}
	return nil
}

// OpenTries returns the ids of the cases whose work has begun and not ended.
func (s *Store) OpenTries() (caseIDs []string, _ error) {
	files, err := os.ReadDir(filepath.Join(s.dir, triesFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		caseIDs = append(caseIDs, file.Name())
	}
	return caseIDs, s.trouble(err)
}
