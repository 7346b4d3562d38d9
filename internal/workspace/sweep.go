package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"autofixd/internal/text/redact"
)

const (
	// sweepChunk is how much of a file is searched at once, and the most that is rewritten.
	sweepChunk = 16 << 20
	// sweepOverlap finds a secret that lies across two chunks.
	sweepOverlap = 64 << 10
)

// sweep takes secrets out of a folder in which no command is running.
type sweep struct {
	root     *os.Root
	scrubber *redact.Scrubber
	buffer   []byte
	// known hashes what held a secret before setup. That is the repository's own
	// text, which the model can read in git anyway.
	known map[string][sha256.Size]byte
	// doomed files go whatever they hold.
	doomed map[string]bool
}

// holder is a file, link or folder with a secret in it or in its name.
type holder struct {
	path string
	info fs.FileInfo
	// text is set for a text file that can be mended.
	text string
	sum  [sha256.Size]byte
}

func newSweep(ctx context.Context, root *os.Root, scrubber *redact.Scrubber) (*sweep, error) {
	s := &sweep{
		root: root, scrubber: scrubber, buffer: make([]byte, sweepChunk), known: map[string][sha256.Size]byte{},
		doomed: map[string]bool{},
	}
	return s, s.search(ctx, ".", func(found holder) error {
		s.known[found.path] = found.sum
		return nil
	})
}

// clean mends text and deletes the rest, which an edit would only damage. It
// returns the paths, but for the doomed ones.
func (s *sweep) clean(ctx context.Context) (cleaned []string, _ error) {
	err := s.search(ctx, ".", func(found holder) error {
		if sum, known := s.known[found.path]; known && sum == found.sum {
			return nil
		}
		if !s.doomed[found.path] {
			cleaned = append(cleaned, s.scrubber.Hide(found.path))
		}
		// Writing in place would also change what the file is a hard link to.
		if err := removeAll(filepath.Join(s.root.Name(), found.path)); err != nil || found.text == "" {
			return err
		}
		return s.root.WriteFile(found.path, []byte(s.scrubber.Hide(found.text)), found.info.Mode().Perm())
	})
	return cleaned, err
}

// search follows no link, and opens up for the while what setup has locked.
func (s *sweep) search(ctx context.Context, dir string, visit func(holder) error) error {
	folder, err := s.root.Open(dir)
	if err != nil {
		return err
	}
	entries, err := folder.ReadDir(-1)
	if err := errors.Join(err, folder.Close(), context.Cause(ctx)); err != nil {
		return err
	}
	for _, entry := range entries {
		each := holder{path: filepath.Join(dir, entry.Name())}
		if each.info, err = s.root.Lstat(each.path); err != nil {
			return err
		}
		holds := s.doomed[each.path] || s.scrubber.Holds(entry.Name())
		switch mode := each.info.Mode(); {
		case holds:
		case mode.IsDir():
			err = s.withRights(each, 0o700, func() error { return s.search(ctx, each.path, visit) })
		case mode.IsRegular():
			err = s.withRights(each, 0o400, func() (err error) {
				holds, err = s.read(&each)
				return err
			})
		case mode&fs.ModeSymlink != 0:
			var target string
			target, err = s.root.Readlink(each.path)
			holds, each.sum = s.scrubber.Holds(target), sha256.Sum256([]byte(target))
		}
		if err == nil && holds {
			err = visit(each)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sweep) withRights(on holder, rights fs.FileMode, use func() error) error {
	mode := on.info.Mode().Perm()
	if mode&rights == rights {
		return use()
	}
	if err := s.root.Chmod(on.path, mode|rights); err != nil {
		return err
	}
	return errors.Join(use(), s.root.Chmod(on.path, mode))
}

func (s *sweep) read(each *holder) (holds bool, _ error) {
	file, err := s.root.Open(each.path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for at := int64(0); at < each.info.Size(); at += sweepChunk - sweepOverlap {
		n, err := file.ReadAt(s.buffer, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if chunk := string(s.buffer[:n]); s.scrubber.Holds(chunk) {
			if int64(n) == each.info.Size() && !strings.Contains(chunk, "\x00") {
				each.text = chunk
			}
			sum := sha256.New()
			_, err := io.Copy(sum, file)
			sum.Sum(each.sum[:0])
			return true, err
		}
	}
	return false, nil
}
