package workspace

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"os"
	"path/filepath"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
	"autofixd/internal/vcs/lfs"
)

// record is what a preparation keeps on disk. Without it there is none.
type record struct {
	// Recipe and Clone stand for the settings and the files that setup ran with.
	Recipe [sha256.Size]byte
	Clone  string
	// Made is when setup last began in a new clone.
	Made       time.Time
	Byproducts vcs.Byproducts
	Base       job.Base
	Mode       sandbox.Mode
	// Filled is since when each inherited cache has been there.
	Filled map[string]time.Time
	// Pointers are the LFS files whose content the mirror lacked.
	Pointers map[string]lfs.Pointer
}

func (r record) exists() bool { return r.Base.Commit != "" }

func readRecord(root string) (found record, _ error) {
	saved, err := os.ReadFile(filepath.Join(root, preparedDir, recordFile))
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(saved)).Decode(&found)
	}
	if err != nil {
		return record{}, err
	}
	return found, nil
}

// write uses gob because JSON would change file names that are not UTF-8.
func (r record) write(root string) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
		return err
	}
	file := filepath.Join(root, preparedDir, recordFile)
	if err := os.WriteFile(file+".new", encoded.Bytes(), 0o600); err != nil {
		return vcs.DiskProblem(err)
	}
	return vcs.DiskProblem(os.Rename(file+".new", file))
}

func (p *Prepared) save() error { return p.record.write(p.settings.Root) }
