package vcs

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
)

func attributeFiles(files map[string]entry) map[string]entry {
	found := map[string]entry{}
	for name, file := range files {
		if path.Base(name) == ".gitattributes" && file.isFile() {
			found[name] = file
		}
	}
	return found
}

// newIndex makes a git folder, and returns the call that puts files in its index.
// It lends git the staged blobs among them, since no box can read those.
func (t *Worktree) newIndex(gitDir string, files ...map[string]entry) (gitCall, error) {
	call := gitCall{gitDir: gitDir, args: []string{"update-index", "-z", "--index-info"}}
	if err := t.makeGitDir(gitDir, contents{}); err != nil {
		return call, err
	}
	lent := openStore(t.private(gitDir))
	for _, some := range files {
		// In any other order git would shift its entries at each one.
		for _, name := range slices.Sorted(maps.Keys(some)) {
			file := some[name]
			call.input = append(call.input, fmt.Sprintf("%o %s\t%s", uint32(file.mode), file.hash, name))
			if t.tracked[name] == file || t.mirror.staged.HasEncodedObject(file.hash) != nil {
				continue
			}
			blob, err := t.mirror.objects().load(file.hash)
			if err != nil {
				return call, err
			}
			if _, err := lent.SetEncodedObject(blob); err != nil {
				return call, DiskProblem(err)
			}
		}
	}
	return call, nil
}

// askAttributes has git answer from its index with a path, an attribute and its value, again and again.
func askAttributes(gitDir string, names []string, answers *[]string, attributes ...string) gitCall {
	args := append([]string{"check-attr", "--cached", "-z", "--stdin"}, attributes...)
	return gitCall{gitDir: gitDir, args: args, input: names, output: answers}
}

func underLFS(answers []string) map[string]bool {
	names := map[string]bool{}
	for answer := range slices.Chunk(answers, 3) {
		if slices.Equal(answer[1:], []string{"filter", "lfs"}) {
			names[answer[0]] = true
		}
	}
	return names
}

// addReconverted adds to written the files that git checks out in another way,
// now that a change has made the repository's files those of after.
func (t *Worktree) addReconverted(ctx context.Context, written, after map[string]entry) error {
	rules := []map[string]entry{attributeFiles(t.repositories[0].files), attributeFiles(after)}
	if maps.Equal(rules[0], rules[1]) {
		return nil
	}
	defer os.RemoveAll(t.private(scratchDir))
	names := slices.Collect(maps.Keys(after))
	var calls []gitCall
	var answers [2][]string
	for i := range rules {
		index, err := t.newIndex(path.Join(scratchDir, fmt.Sprint(i)), rules[i])
		if err != nil {
			return err
		}
		calls = append(calls, index, askAttributes(index.gitDir, names, &answers[i],
			"text", "crlf", "eol", "ident", "filter", "working-tree-encoding"))
	}
	if _, err := t.git(ctx, calls...); err != nil {
		return err
	}
	for i := 2; i < min(len(answers[0]), len(answers[1])); i += 3 {
		if name := answers[0][i-2]; answers[0][i] != answers[1][i] && after[name].isFile() {
			written[name] = after[name]
		}
	}
	return nil
}
