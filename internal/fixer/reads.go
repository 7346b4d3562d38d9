package fixer

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"autofixd/internal/run/progress"
)

// readLimit bounds the files that a conversation lists as read.
const readLimit = 500

// reads records each file of the repository that the fixer reads, once. It goes
// by a command's words, so it misses what a script or a recursive search opens.
// The zero value records nothing.
type reads struct {
	dir  string
	seen map[string]bool
}

func (r reads) record(ctx context.Context, name string) {
	if r.seen != nil && !r.seen[name] && len(r.seen) < readLimit {
		r.seen[name] = true
		progress.Record(ctx, progress.Event{Kind: progress.Read, Text: name})
	}
}

func (r reads) sawCommand(ctx context.Context, line string) {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return
	}
	defer root.Close()
	for _, name := range namesRead(line, r.dir) {
		name, inside := strings.CutPrefix(name, r.dir+"/")
		if !inside || strings.HasPrefix(name, ".git/") {
			continue
		}
		names := []string{name}
		if strings.Contains(name, "*") {
			names, _ = fs.Glob(root.FS(), name)
		}
		for _, name := range names {
			if info, err := root.Stat(name); err == nil && info.Mode().IsRegular() {
				r.record(ctx, name)
			}
		}
	}
}

// namesRead returns, as absolute paths, the words that may name a file that line reads.
func namesRead(line, dir string) (names []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	resolve := func(name string) string {
		if path.IsAbs(name) {
			return path.Clean(name)
		}
		return path.Join(dir, name)
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			if node.Op == syntax.RdrIn {
				names = append(names, resolve(unquote(node.Word.Parts)))
			}
		case *syntax.CallExpr:
			words := wordsOf(node)
			if len(words) == 2 && words[0] == "cd" {
				dir = resolve(words[1])
			}
			for _, name := range operandsRead(words) {
				names = append(names, resolve(name))
			}
		}
		return true
	})
	return names
}

func operandsRead(words []string) []string {
	if len(words) == 0 {
		return nil
	}
	program := path.Base(words[0])
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
		return strings.HasPrefix(word, "-")
	})
	if len(operands) == 0 {
		return nil
	}
	switch {
	case among(program, "cat head tail nl tac less more bat cut od xxd"):
		return operands
	case among(program, "grep egrep rg sed awk jq"), program == "git" && operands[0] == "blame":
		return operands[1:]
	case program == "git" && operands[0] == "show":
		var names []string
		for _, operand := range operands[1:] {
			if _, name, ok := strings.Cut(operand, ":"); ok {
				names = append(names, name)
			}
		}
		return names
	}
	return nil
}
