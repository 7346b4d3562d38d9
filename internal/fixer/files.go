package fixer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"autofixd/internal/fixer/harness"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
)

const pathParameter = `"path": {"type": "string", "description": "Relative to the repository's root."}`

func fileToolDefinitions() []llm.Tool {
	return []llm.Tool{
		llm.FunctionTool("write_file", "Create a file and its folders, or replace a file's whole content.",
			json.RawMessage(`{
			"type": "object", "additionalProperties": false, "required": ["path", "content"],
			"properties": {`+pathParameter+`, "content": {"type": "string"}}}`)),
		llm.FunctionTool("edit_file", "Replace one piece of text in a file.", json.RawMessage(`{
			"type": "object", "additionalProperties": false, "required": ["path", "old_text", "new_text"],
			"properties": {`+pathParameter+`,
				"old_text": {"type": "string", "description": "Must occur exactly once in the file, white space included."},
				"new_text": {"type": "string"}}}`)),
	}
}

// fileTools run in the daemon, outside the sandbox, so they reach the workspace
// only through an os.Root.
type fileTools struct{ dir string }

// fileArguments has pointers so that a forgotten argument does not empty a file.
type fileArguments struct {
	Path    string
	Content *string
	OldText *string `json:"old_text"`
	NewText *string `json:"new_text"`
}

// run returns the text for the model, and whether a file changed. Every failure
// is the model's to handle.
func (f fileTools) run(ctx context.Context, call llm.Call) (result string, edited bool) {
	if ctx.Err() != nil {
		return interrupted, false
	}
	var args fileArguments
	err := json.Unmarshal([]byte(call.Arguments), &args)
	var made *edit
	if err == nil {
		made, err = f.apply(call.Name, args)
	}
	switch {
	case err != nil:
		result = fmt.Sprintf("Error: %s %q: %v.", call.Name, args.Path, err)
	case made == nil:
		result = fmt.Sprintf("No change: %s already has that text.", args.Path)
	case call.Name == "write_file":
		result = fmt.Sprintf("Wrote %s.", args.Path)
	default:
		result = fmt.Sprintf("Edited %s.", args.Path)
	}
	text := strings.ReplaceAll(result, "\n", `\n`)
	edited = made != nil && err == nil
	if edited {
		text += made.diff()
	}
	progress.Record(ctx, progress.Event{Kind: progress.Edit, Text: text})
	return result, edited
}

// edit is a file before and after a tool changed it.
type edit struct {
	path, before, after string
	isNew               bool
}

// diff returns a newline and the unified diff, or nothing for a binary or empty file.
func (e edit) diff() string {
	if strings.ContainsRune(e.before, 0) || strings.ContainsRune(e.after, 0) || e.before == e.after {
		return ""
	}
	return "\n" + harness.Unified(strings.ReplaceAll(e.path, "\n", `\n`), e.before, e.after, e.isNew)
}

// apply returns no edit if the file has that text already.
func (f fileTools) apply(tool string, args fileArguments) (*edit, error) {
	switch {
	case tool != "write_file" && tool != "edit_file":
		return nil, errors.New("no such tool; there are the shell, write_file and edit_file")
	case tool == "write_file" && args.Content == nil:
		return nil, errors.New("content is missing")
	case tool == "edit_file" && (args.OldText == nil || args.NewText == nil):
		return nil, errors.New("old_text or new_text is missing")
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name, err := editablePath(root, args.Path)
	if err != nil {
		return nil, err
	}
	before, err := harness.ReadFile(root, name)
	isNew := errors.Is(err, fs.ErrNotExist)
	switch {
	case isNew && tool == "edit_file":
		return nil, errors.New("no such file; write_file creates one")
	case err != nil && !isNew:
		return nil, err
	}

	var after string
	switch {
	case !isText(before):
		err = errNotText
	case tool == "write_file":
		after, err = rewrite(before, *args.Content)
	case !utf8.ValidString(before) && !isASCII(*args.OldText+*args.NewText):
		err = errNotUTF8
	default:
		after, err = replaceOnce(before, *args.OldText, *args.NewText)
	}
	if err != nil {
		return nil, err
	}
	if after == before && !isNew {
		return nil, nil
	}
	return &edit{name, before, after, isNew}, harness.WriteFile(root, name, after)
}

// replaceOnce keeps a file's CRLF line ends, which a model neither sees nor writes.
func replaceOnce(content, oldText, newText string) (string, error) {
	if oldText == "" {
		return "", errors.New("old_text is empty; to add text, replace a line next to the place")
	}
	if usesCRLF(content) || !strings.Contains(content, oldText) {
		oldText, newText = toCRLF(oldText), toCRLF(newText)
	}
	first, last := strings.Index(content, oldText), strings.LastIndex(content, oldText)
	line := func(at int) int { return strings.Count(content[:at], "\n") + 1 }
	switch {
	case first < 0:
		return "", errors.New(
			"old_text is not in the file; read the file again and copy the text exactly, white space included")
	case first != last:
		return "", fmt.Errorf(
			"old_text occurs more than once, first on line %d and last on line %d; add the lines around it",
			line(first), line(last))
	}
	return content[:first] + newText + content[first+len(oldText):], nil
}

func usesCRLF(text string) bool {
	ends := strings.Count(text, "\n")
	return ends > 0 && ends == strings.Count(text, "\r\n")
}

func toCRLF(text string) string {
	return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
}

// editablePath returns name relative to root, unless a file tool must not touch it.
func editablePath(root *os.Root, name string) (string, error) {
	if name == "" {
		return "", errors.New("path is missing")
	}
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(root.Name(), name)
	}
	if !filepath.IsLocal(name) {
		return "", errors.New("it is outside the repository")
	}
	var walked string
	for part := range strings.SplitSeq(filepath.Clean(name), string(filepath.Separator)) {
		if strings.EqualFold(part, ".git") {
			return "", errors.New(".git is not yours to change; a program commits your work")
		}
		walked = filepath.Join(walked, part)
		if info, err := root.Lstat(walked); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", fmt.Errorf("%s is a link; give the path of the file itself", walked)
		}
	}
	return walked, nil
}
