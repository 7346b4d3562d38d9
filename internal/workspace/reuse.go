package workspace

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"os"

	"autofixd/internal/run/progress"
)

const (
	usedDir       = "used"
	inventoryFile = "inventory"
)

// usedSlots hold the copies that are done with: as many as can be open at once.
func usedSlots() []string { return []string{"1", "2"} }

// restore puts a clean copy at the fixed path. It takes a used one if there is any,
// and then copies only what differs from the preparation.
func (p *Prepared) restore(ctx context.Context) error {
	defer progress.Begin(ctx, "copying files")()
	if err := removeAll(p.path(currentDir)); err != nil {
		return err
	}
	was, err := p.takeUsed()
	if err != nil {
		return err
	}
	copies := &copying{was: was, now: make(inventory, len(was))}
	for _, name := range []string{repoDir, homeDir, gitDir} {
		if err := copies.tree(ctx, p.path(preparedDir, name), p.path(currentDir, name)); err != nil {
			return err
		}
	}
	if !stampsHold(p.path(currentDir)) {
		return nil
	}
	// Commands can write the three folders, and nothing beside them.
	file, err := os.Create(p.path(currentDir, inventoryFile))
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	return errors.Join(gob.NewEncoder(buffer).Encode(copies.now), buffer.Flush(), file.Close())
}

// takeUsed moves a used copy to the fixed path and returns its inventory, or else makes an empty folder there.
func (p *Prepared) takeUsed() (was inventory, _ error) {
	for _, slot := range usedSlots() {
		if os.Rename(p.path(usedDir, slot), p.path(currentDir)) != nil {
			continue
		}
		if file, err := os.Open(p.path(currentDir, inventoryFile)); err == nil {
			err = gob.NewDecoder(bufio.NewReader(file)).Decode(&was)
			if errors.Join(err, file.Close(), os.Remove(file.Name())) == nil {
				return was, nil
			}
		}
		if err := removeAll(p.path(currentDir)); err != nil {
			return nil, err
		}
	}
	return nil, os.Mkdir(p.path(currentDir), 0o755)
}

// setUsedAside frees the fixed path. No command may be running in the copy.
func (p *Prepared) setUsedAside() error {
	if _, err := os.Stat(p.path(currentDir, inventoryFile)); err == nil && os.MkdirAll(p.path(usedDir), 0o700) == nil {
		for _, slot := range usedSlots() {
			if os.Rename(p.path(currentDir), p.path(usedDir, slot)) == nil {
				return nil
			}
		}
	}
	return removeAll(p.path(currentDir))
}
