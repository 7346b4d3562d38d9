package vcs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/job"
	"autofixd/internal/vcs/lfs"
)

// Unstorable is the cause of a Problem with a file that cannot be stored as its attributes say.
type Unstorable struct{ Reason string }

func (u *Unstorable) Error() string { return u.Reason }

func unstorable(reason string) error {
	return &job.Problem{Err: &Unstorable{reason}, Cause: reason, Remedy: "Write the file as .gitattributes says."}
}

// convert has git turn each edited file into the blob that `git add` would store.
// git sees only copies of them, under the attributes that the commit will have, so
// no .gitattributes that stays out of the change has a say.
func (s *staging) convert(ctx context.Context) error {
	rules, files, hasRules := attributeFiles(s.repositories[0].files), contents{}, false
	for name, edit := range s.edits {
		delete(rules, name)
		if edit.after.isFile() {
			files[name], hasRules = string(edit.new), hasRules || path.Base(name) == ".gitattributes"
		}
	}
	if len(files) == 0 || len(rules) == 0 && !hasRules {
		return nil
	}
	defer os.RemoveAll(s.private(scratchDir))
	index, err := s.newIndex(scratchDir, rules)
	if err != nil {
		return err
	}
	workTree, names := s.private(scratchDir, "files"), slices.Sorted(maps.Keys(files))
	err = inFolder(s.private(scratchDir), func(root *os.Root) error { return files.write(root, "files") })
	if err != nil {
		return err
	}
	var listed, attributes []string
	_, err = s.git(ctx, index,
		gitCall{gitDir: scratchDir, workTree: workTree, input: names,
			args: []string{"update-index", "--add", "--replace", "-z", "--stdin"}},
		gitCall{gitDir: scratchDir, output: &listed, args: []string{"ls-files", "-z", "--stage"}},
		askAttributes(scratchDir, names, &attributes, "filter"))
	if failure, ok := errors.AsType[*gitFailure](err); ok && aboutEncoding(failure.words) {
		return unstorable(failure.Error())
	} else if err != nil {
		return err
	}
	return s.takeBlobs(listed, underLFS(attributes))
}

func aboutEncoding(words string) bool {
	return strings.Contains(words, "encod") || strings.Contains(words, "BOM")
}

// takeBlobs reads what git wrote, and believes no object whose content is not its name's.
func (s *staging) takeBlobs(listed []string, inLFS map[string]bool) error {
	written := stores{openStore(s.private(scratchDir)), s.mirror.fetched}
	for _, line := range listed {
		described, name, _ := strings.Cut(line, "\t")
		edit, fields := s.edits[name], strings.Fields(described)
		if edit == nil || !edit.after.isFile() || len(fields) < 2 {
			continue
		}
		if inLFS[name] {
			if err := s.toPointer(edit); err != nil {
				return err
			}
			continue
		}
		hash := parseHash(fields[1])
		blob, err := written.readBlob(name, hash)
		if err != nil {
			return err
		}
		if plumbing.ComputeHash(plumbing.BlobObject, blob) != hash {
			return DiskProblem(fmt.Errorf("git stored %s under a wrong hash", quotePath(name)))
		}
		if !keepsLineEnds(edit.old, edit.new, blob) {
			edit.new = blob
		}
	}
	return nil
}

// keepsLineEnds is for a file that was committed with CRLF in spite of its
// attributes. git would store all its lines anew along with the one that was edited.
func keepsLineEnds(old, onDisk, converted []byte) bool {
	crlf := []byte("\r\n")
	return bytes.Contains(old, crlf) && bytes.Equal(bytes.ReplaceAll(onDisk, crlf, []byte("\n")), converted)
}

// toPointer does the work of git-lfs, which stores an empty file and a pointer as they are.
func (s *staging) toPointer(edit *edit) error {
	pointer, isPointer := lfs.Parse(edit.new)
	switch {
	case len(edit.new) == 0 || bytes.Equal(edit.new, edit.old):
	case !isPointer:
		edit.inLFS, edit.new = edit.new, lfs.PointerTo(edit.new).Text()
	case s.mirror.lfsStoreOf(pointer) == "" && !s.mirror.has(plumbing.ComputeHash(plumbing.BlobObject, edit.new)):
		return unstorable(quotePath(edit.path) + " is a Git LFS pointer to content that does not exist")
	}
	return nil
}
