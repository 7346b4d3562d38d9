package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// folderWork puts the entries of one folder in order, and leaves what is in its own folders for later.
type folderWork struct {
	*copying
	pair
	source, target folder
	// unlocked is set once the copy may be written, and so needs its mode and time again.
	unlocked bool
	lines    []byte
	inner    []pair
}

func (w *folderWork) do(ctx context.Context) error {
	if w.digest == (digest{}) {
		w.digest, _ = digestOf(w.source, w.original) // a folder's is made without reading
	}
	namesHold := w.known[w.copied.stamp] == w.digest
	if !namesHold {
		if err := w.unlock(); err != nil {
			return err
		}
	}
	var err error
	if w.target, err = openFolder(w.to); err != nil {
		return err
	}
	defer w.target.Close()
	empty := false
	if !namesHold {
		if empty, err = w.removeOthers(); err != nil {
			return err
		}
	}
	for i := range w.entries {
		var there status
		if !empty {
			there, _ = w.target.status(w.entries[i].name) // what cannot be seen fails to be made
		}
		if err := errors.Join(ctx.Err(), w.entry(&w.entries[i], there)); err != nil {
			return err
		}
	}
	if w.unlocked {
		w.copied = status{}
	}
	return w.finish(byPath(), w.to, w.original, w.copied)
}

func (w *folderWork) unlock() (err error) {
	if !w.unlocked && w.copied.rights&ownerRights != ownerRights {
		_, err = byPath().setRights(w.to, ownerRights)
	}
	w.unlocked = true
	return err
}

// removeOthers deletes the entries that the original lacks.
func (w *folderWork) removeOthers() (wasEmpty bool, _ error) {
	names, err := w.target.names()
	for _, name := range names {
		_, wanted := slices.BinarySearchFunc(w.entries, name, func(o original, name string) int {
			return strings.Compare(o.name, name)
		})
		if !wanted && err == nil {
			err = removeAll(w.target.pathOf(name))
		}
	}
	return len(names) == 0, err
}

func (w *folderWork) entry(o *original, there status) (err error) {
	if o.isFolder() {
		if !w.canStay(w.target, o.name, there) {
			if err = w.unlock(); err == nil {
				there, err = replaceWithFolder(w.target, o.name, there)
			}
		}
		w.inner = append(w.inner, pair{o, w.source.pathOf(o.name), w.target.pathOf(o.name), there})
		return err
	}
	if err := w.learnDigest(o); err != nil {
		return err
	}
	holds, known := w.known[there.stamp]
	if !known || holds != o.digest || there.kind != o.kind || there.size != o.size || there.shared {
		if err := errors.Join(w.unlock(), w.target.remove(o.name, there)); err != nil {
			return err
		}
		if err := w.copy(o); err != nil {
			return err
		}
		there = status{}
	}
	return w.finish(w.target, o.name, o, there)
}

// learnDigest reads an original only if it is new. `npm ci` makes each one anew, mostly with the same bytes.
func (w *folderWork) learnDigest(o *original) (err error) {
	if w.known == nil {
		return nil
	}
	if o.digest == (digest{}) {
		var known bool
		if o.digest, known = w.known[o.stamp]; !known {
			o.digest, err = digestOf(w.source, o)
		}
	}
	w.lines = appendToInventory(w.lines, o.stamp, o.digest)
	return err
}

func (w *folderWork) copy(o *original) error {
	if o.isLink() {
		target, err := os.Readlink(w.source.pathOf(o.name))
		if err != nil {
			return err
		}
		return os.Symlink(target, w.target.pathOf(o.name))
	}
	in, err := o.open(w.source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := w.target.open(o.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, o.rights&copiedRights)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// finish gives a copy that holds the right bytes its times and mode. With a zero status, the times are set in any case.
func (w *folderWork) finish(dir folder, name string, o *original, there status) (err error) {
	if !there.exists() || there.modified != o.modified {
		there, err = dir.setModified(name, o.modified)
	}
	if rights := o.rights & copiedRights; err == nil && !o.isLink() && there.rights != rights {
		there, err = dir.setRights(name, rights)
	}
	if w.known != nil {
		w.lines = appendToInventory(w.lines, there.stamp, o.digest)
	}
	return err
}
