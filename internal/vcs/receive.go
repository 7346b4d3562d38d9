package vcs

import (
	"os"
	"path/filepath"
)

// Receive fills the mirror from something other than its remote. write is given
// the path of a bare repository, and adds objects to it.
func (m *Mirror) Receive(write func(gitDir string) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Without a HEAD, git does not take the folder for a repository.
	if err := os.WriteFile(filepath.Join(m.dir, "HEAD"), []byte("ref: refs/heads/received\n"), 0o644); err != nil {
		return DiskProblem(err)
	}
	if err := write(m.dir); err != nil {
		return err
	}
	m.received = true
	return m.load()
}
