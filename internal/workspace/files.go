package workspace

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// Borrow copies a folder that is not ours, but for the names that skip takes. It fails
// where a copy of our own would change the original's rights.
func Borrow(ctx context.Context, from, to string, skip func(name string) bool) error {
	listed, err := lister{borrowed: true, skip: skip}.list(ctx, from)
	if err != nil {
		return err
	}
	return (&copying{}).tree(ctx, listed, from, to)
}

// copying makes a folder equal to another, with its modes, links and modification times.
// Files share nothing with their originals, so an edit in place reaches no other copy.
// No command may be able to write to either side meanwhile.
type copying struct {
	// known tells what need not be copied again. If it is nil, nothing is noted for a next time either.
	known inventory

	mu sync.Mutex
	// noted is the next inventory, as it is saved.
	noted []byte
}

// pair is a folder of originals and its copy, which is a folder too.
type pair struct {
	*original
	from, to string
	copied   status
}

func (c *copying) tree(ctx context.Context, top *original, from, to string) (err error) {
	copied := statusAt(to)
	if !c.canStay(byPath(), to, copied) {
		if copied, err = replaceWithFolder(byPath(), to, copied); err != nil {
			return err
		}
	}
	return walkFrom(ctx, func(ctx context.Context, w walk) error {
		return c.descend(ctx, w, pair{top, from, to, copied})
	})
}

func (c *copying) descend(ctx context.Context, w walk, both pair) error {
	from, err := openFolder(both.from)
	if err != nil {
		return err
	}
	work := folderWork{copying: c, pair: both, source: from}
	err = errors.Join(work.do(ctx), from.Close())
	c.mu.Lock()
	c.noted = append(c.noted, work.lines...)
	c.mu.Unlock()
	for _, inner := range work.inner {
		if err == nil {
			err = w.branch(func() error { return c.descend(ctx, w, inner) })
		}
	}
	return err
}

// canStay reports whether there is a folder to which no command has given an attribute, such as an ACL.
func (c *copying) canStay(dir folder, name string, there status) bool {
	if _, untouched := c.known[there.stamp]; untouched || !there.isFolder() {
		return there.isFolder()
	}
	names := make([]byte, 256)
	size, err := unix.Llistxattr(dir.pathOf(name), names)
	if err != nil {
		return errors.Is(err, unix.ENOTSUP)
	}
	return size == 0 || bytes.Equal(names[:size], []byte("security.selinux\x00"))
}

func replaceWithFolder(dir folder, name string, there status) (status, error) {
	if err := dir.remove(name, there); err != nil {
		return status{}, err
	}
	if err := unix.Mkdirat(dir.fd, name, ownerRights); err != nil {
		return status{}, dir.failed("mkdir", name, err)
	}
	return dir.status(name)
}
