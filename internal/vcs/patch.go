package vcs

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/rogpeppe/go-internal/diff"

	"autofixd/internal/job"
)

// writePatch writes the edit as `git diff --binary` would, and describes it.
// go-git's encoder writes no binary contents and quotes no names.
func (e *edit) writePatch(patch *bytes.Buffer) job.FileChange {
	file := job.FileChange{Path: e.path, Before: e.before.version(), After: e.after.version()}
	steps := []edit{*e}
	if e.before.isLeaf() && e.after.isLeaf() && e.before.isFile() != e.after.isFile() {
		// A patch cannot turn a file into a link, or back, in one step.
		steps = []edit{
			{path: e.path, before: e.before, old: e.old, oldUnread: e.oldUnread},
			{path: e.path, after: e.after, new: e.new},
		}
	}
	if last := &steps[len(steps)-1]; e.inLFS != nil {
		// Whoever applies the patch has no object for a pointer to lead to.
		last.new, last.after.hash, last.oldUnread = e.inLFS, plumbing.ComputeHash(plumbing.BlobObject, e.inLFS), true
	}
	for _, step := range steps {
		step.writeHeader(patch)
		switch {
		case step.before.hash == step.after.hash:
		case step.oldUnread || isBinary(step.old) || isBinary(step.new):
			file.Binary = true
			writeBinary(patch, step.new)
		default:
			hunks := step.writeText(patch)
			file.LinesAdded += bytes.Count(hunks, []byte("\n+"))
			file.LinesRemoved += bytes.Count(hunks, []byte("\n-"))
		}
	}
	return file
}

func (e *edit) writeHeader(patch *bytes.Buffer) {
	fmt.Fprintf(patch, "diff --git %s %s\n", quotePath("a/"+e.path), quotePath("b/"+e.path))
	sameMode := ""
	switch before, after := uint32(e.before.mode), uint32(e.after.mode); {
	case e.before.mode == filemode.Empty:
		fmt.Fprintf(patch, "new file mode %o\n", after)
	case e.after.mode == filemode.Empty:
		fmt.Fprintf(patch, "deleted file mode %o\n", before)
	case before != after:
		fmt.Fprintf(patch, "old mode %o\nnew mode %o\n", before, after)
	default:
		sameMode = fmt.Sprintf(" %o", after)
	}
	if e.before.hash != e.after.hash {
		fmt.Fprintf(patch, "index %s..%s%s\n", e.before.hash, e.after.hash, sameMode)
	}
}

// writeText returns the hunks that it wrote. An empty file has none.
func (e *edit) writeText(patch *bytes.Buffer) []byte {
	unified := diff.Diff("a", e.old, "b", e.new)
	start := bytes.Index(unified, []byte("@@"))
	if start < 0 {
		return nil
	}
	from, to := "/dev/null", "/dev/null"
	if e.before.isLeaf() {
		from = quotePath("a/" + e.path)
	}
	if e.after.isLeaf() {
		to = quotePath("b/" + e.path)
	}
	fmt.Fprintf(patch, "--- %s\n+++ %s\n%s", from, to, unified[start:])
	return unified[start:]
}

// isBinary is git's own test.
func isBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }

const base85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"

// writeBinary writes content deflated, in lines of base 85 that each begin
// with their number of bytes as a letter.
func writeBinary(patch *bytes.Buffer, content []byte) {
	var deflated bytes.Buffer
	deflater := zlib.NewWriter(&deflated)
	_, _ = deflater.Write(content)
	_ = deflater.Close()
	fmt.Fprintf(patch, "GIT binary patch\nliteral %d\n", len(content))
	for line := range slices.Chunk(deflated.Bytes(), 52) {
		patch.WriteByte(base85[len(line)+9])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			value := binary.BigEndian.Uint32(padded[:])
			for weight := uint32(85 * 85 * 85 * 85); weight > 0; weight /= 85 {
				patch.WriteByte(base85[value/weight%85])
			}
		}
		patch.WriteByte('\n')
	}
	patch.WriteByte('\n')
}

// quotePath quotes a path in git's way where it could be misread.
func quotePath(path string) string {
	odd := func(r rune) bool { return r == '"' || r == '\\' || r == utf8.RuneError || !unicode.IsPrint(r) }
	if !strings.ContainsFunc(path, odd) && !strings.Contains(path, " ") {
		return path
	}
	quoted := []byte{'"'}
	for _, b := range []byte(path) {
		if b >= utf8.RuneSelf || odd(rune(b)) {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}
