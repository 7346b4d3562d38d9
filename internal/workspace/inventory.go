package workspace

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// digest stands for a file's bytes, a link's target or the names in a folder.
// Only what no model has written is given one, so half a hash is plenty.
type digest [sha256.Size / 2]byte

// digestOf reads an original in a folder.
func digestOf(dir folder, o *original) (digest, error) {
	hash := sha256.New()
	switch {
	case o.isFolder():
		for i := range o.entries {
			_, _ = io.WriteString(hash, o.entries[i].name+"/")
		}
	case o.isLink():
		target, err := os.Readlink(dir.pathOf(o.name))
		if err != nil {
			return digest{}, err
		}
		_, _ = io.WriteString(hash, target)
	case o.size > 0:
		file, err := o.open(dir)
		if err != nil {
			return digest{}, err
		}
		defer file.Close()
		if _, err := io.CopyN(hash, file, o.size); err != nil {
			return digest{}, err
		}
	}
	return digest(hash.Sum(nil)), nil
}

// inventory says what a copy's files, and their originals, held while they had a certain
// stamp. So neither is read again until it has changed, wherever its folder is moved.
type inventory map[stamp]digest

// inventoryLine is the size of a stamp and its digest on disk.
const inventoryLine = 16 + len(digest{})

func appendToInventory(saved []byte, of stamp, holds digest) []byte {
	saved = binary.LittleEndian.AppendUint64(saved, of.inode)
	saved = binary.LittleEndian.AppendUint64(saved, uint64(of.changed))
	return append(saved, holds[:]...)
}

// parseInventory can do with a part, since what is not listed is copied again.
func parseInventory(saved []byte) inventory {
	known := make(inventory, len(saved)/inventoryLine)
	for line := range slices.Chunk(saved, inventoryLine) {
		if len(line) == inventoryLine {
			of := stamp{binary.LittleEndian.Uint64(line), int64(binary.LittleEndian.Uint64(line[8:]))}
			known[of] = digest(line[16:])
		}
	}
	return known
}

// longestTick is the coarsest clock of a file system that is waited for.
const longestTick = 100 * time.Millisecond

// stampsHold reports whether each write in a folder from now on will change a stamp. It waits for the
// file system's clock to tick, and tries a write through a mapping, which tmpfs for one does not stamp.
func stampsHold(dir string) bool {
	file, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return false
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write([]byte{0}); err != nil {
		return false
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Munmap(mapped) }()
	// A page that is read first may be mapped so that a write to it causes no fault.
	read, before := mapped[0], statusAt(file.Name()).stamp
	for deadline := time.Now().Add(longestTick); ; time.Sleep(time.Millisecond) {
		if os.Chtimes(dir, time.Now(), time.Now()) != nil || time.Now().After(deadline) {
			return false
		}
		if statusAt(dir).changed > before.changed {
			break
		}
	}
	mapped[0] = read + 1
	return statusAt(file.Name()).stamp != before
}
