package workspace

import (
	"context"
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
	if err := errors.Join(removeAll(p.path(currentDir)), p.listOriginals(ctx)); err != nil {
		return err
	}
	known, err := p.takeUsed()
	if err != nil {
		return err
	}
	copies := &copying{known: known, noted: make([]byte, 0, len(known)*inventoryLine)}
	for _, top := range p.originals {
		if err := copies.tree(ctx, top, p.path(preparedDir, top.name), p.path(currentDir, top.name)); err != nil {
			return err
		}
	}
	if !stampsHold(p.path(currentDir)) {
		return nil
	}
	// Commands can write the three folders, and nothing beside them.
	return os.WriteFile(p.path(currentDir, inventoryFile), copies.noted, 0o600)
}

func (p *Prepared) listOriginals(ctx context.Context) error {
	if p.originals != nil {
		return nil
	}
	var tops []*original
	for _, name := range []string{repoDir, homeDir, gitDir} {
		top, err := lister{}.list(ctx, p.path(preparedDir, name))
		if err != nil {
			return err
		}
		tops = append(tops, top)
	}
	p.originals = tops
	return nil
}

// takeUsed moves a used copy to the fixed path and returns its inventory, or else makes an empty folder there.
func (p *Prepared) takeUsed() (inventory, error) {
	for _, slot := range usedSlots() {
		if os.Rename(p.path(usedDir, slot), p.path(currentDir)) == nil {
			saved, _ := os.ReadFile(p.path(currentDir, inventoryFile)) // without it, all is copied again
			return parseInventory(saved), removeAll(p.path(currentDir, inventoryFile))
		}
	}
	return inventory{}, os.Mkdir(p.path(currentDir), 0o755)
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
