package fixer_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"autofixd/internal/standin/model"
)

func TestEdits(t *testing.T) {
	for name, test := range map[string]struct {
		before        string
		call          model.Reply
		after, result string
	}{
		"replace":       {"a\nb\n", model.EditFile("f", "b", "c\nd"), "a\nc\nd\n", "Edited f."},
		"delete":        {"a\nb\n", model.EditFile("./f", "a\n", ""), "b\n", "Edited"},
		"absent":        {"a\n", model.EditFile("f", "b", "c"), "a\n", "not in the file"},
		"twice":         {"a\nb\na\n", model.EditFile("f", "a", "c"), "a\nb\na\n", "first on line 1 and last on line 3"},
		"overlapping":   {"aaa", model.EditFile("f", "aa", "b"), "aaa", "more than once"},
		"empty":         {"", model.EditFile("f", "", "b"), "", "old_text is empty"},
		"no change":     {"a", model.EditFile("f", "a", "a"), "a", "No change"},
		"CRLF":          {"a\r\nb\r\n", model.EditFile("f", "a\nb", "c\nd"), "c\r\nd\r\n", "Edited"},
		"CRLF, grown":   {"a\r\nb\r\n", model.EditFile("f", "a", "c\nd"), "c\r\nd\r\nb\r\n", "Edited"},
		"CRLF, as is":   {"a\r\nb\r\n", model.EditFile("f", "a\r\n", "c\r\n"), "c\r\nb\r\n", "Edited"},
		"CRLF, written": {"a\r\n", model.WriteFile("f", "b\nc\n"), "b\r\nc\r\n", "Wrote f."},
		"mixed ends":    {"a\nb\r\nc\n", model.EditFile("f", "b\nc", "d\ne"), "a\nd\r\ne\n", "Edited"},
		"Latin-1":       {"caf\xe9 a", model.EditFile("f", " a", " b"), "caf\xe9 b", "Edited"},
		"shorter":       {"long text", model.WriteFile("f", ""), "", "Wrote"},
		"no content":    {"a", model.Function("write_file", `{"path":"f"}`), "a", "content is missing"},
		"no new_text":   {"a", model.Function("edit_file", `{"path":"f","old_text":"a"}`), "a", "new_text is missing"},
		"no path":       {"a", model.WriteFile("", "b"), "a", "path is missing"},
		"broken JSON":   {"a", model.Function("write_file", `{"path":"f","content":"b`), "a", "Error"},
		"unknown tool":  {"a", model.Function("delete_file", `{"path":"f"}`), "a", "no such tool"},
		"no such file":  {"a", model.EditFile("g", "a", "b"), "a", "write_file creates one"},

		"Latin-1, written": {"caf\xe9\na\n\xe8\xe9", model.WriteFile("f", "new\ncaf\ufffd\nb\n\ufffd\ufffd\n"),
			"new\ncaf\xe9\nb\n\xe8\xe9\n", "Wrote"},
		"Latin-1, lost": {"caf\xe9 a\n", model.WriteFile("f", "caf\ufffd b\n"),
			"caf\xe9 a\n", "bytes of line 1 would be lost"},
		"Latin-1, guessed": {"caf\xe9\n", model.WriteFile("f", "café\nb\n"), "caf\xe9\n", "not UTF-8"},
		"Latin-1, quoted": {"caf\xe9 a", model.EditFile("f", "\ufffd a", "\ufffd b"),
			"caf\xe9 a", "not UTF-8"},
		"Latin-1, alike": {"\xe9\na\n\xe8\n", model.WriteFile("f", "\ufffd\nb\n\ufffd\n"),
			"\xe9\nb\n\xe8\n", "Wrote"},
		"Latin-1, which": {"\xe9\n\xe8\n", model.WriteFile("f", "\ufffd\n"),
			"\xe9\n\xe8\n", "would be lost"},
		"Shift-JIS, CRLF": {"\x93\xfa\x96{\r\na\r\n", model.WriteFile("f", "\ufffd\ufffd\ufffd{\nb\n"),
			"\x93\xfa\x96{\r\nb\r\n", "Wrote"},
		"UTF-16":           {"\xff\xfea\x00", model.WriteFile("f", "b"), "\xff\xfea\x00", "UTF-16"},
		"UTF-16, edited":   {"\xff\xfea\x00", model.EditFile("f", "a", "bc"), "\xff\xfea\x00", "UTF-16"},
		"a mark":           {"\ufeffa\n", model.WriteFile("f", "b\n"), "\ufeffb\n", "Wrote"},
		"a mark, repeated": {"\ufeffa\n", model.WriteFile("f", "\ufeffb\n"), "\ufeffb\n", "Wrote"},
		"mixed ends, written": {"a\r\nb\nc\r\n", model.WriteFile("f", "a\nd\nc\n"),
			"a\r\nd\nc\r\n", "Wrote"},
	} {
		t.Run(name, func(t *testing.T) {
			b := scripted(t, test.call)
			b.write("f", test.before)
			b.must(os.Chmod(filepath.Join(b.dir, "f"), 0o751))
			b.fix()
			b.wantFile("f", test.after)
			wantPhrases(t, b.lastRequest().Outputs[0].Stdout, test.result)
			if info, err := os.Stat(filepath.Join(b.dir, "f")); err != nil || info.Mode() != 0o751 {
				t.Errorf("the mode changed: %v, %v", info, err)
			}
		})
	}
}

func TestWriteFileMakesFoldersAndTakesAbsolutePaths(t *testing.T) {
	var b *bench
	b = newBench(t, func(request model.Request) model.Reply {
		return model.Sequence(model.WriteFile(filepath.Join(b.dir, "a/b/.gitignore"), "x").And(model.WriteFile("a/../empty", "")), model.Say("Done."))(request)
	})
	b.fix()
	b.wantFile("a/b/.gitignore", "x")
	b.wantFile("empty", "")
}

func TestFileToolsRefuse(t *testing.T) {
	outside := t.TempDir()
	neighbour := filepath.Join(outside, "f")
	if err := os.WriteFile(neighbour, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	for path, why := range map[string]string{
		neighbour:                             "outside the repository",
		"../" + filepath.Base(outside) + "/f": "outside the repository",
		"out/f":                               "out is a link",
		"out/new/f":                           "out is a link",
		"inner":                               "inner is a link",
		"dangling":                            "dangling is a link",
		".git/config":                         ".git is not yours",
		"sub/../.GIT/config":                  ".git is not yours",
		"sub/.git":                            ".git is not yours",
		"sub":                                 "not a regular file",
		"pipe":                                "not a regular file",
		"sub/f/g":                             "not a directory",
		"huge":                                "over the limit",
	} {
		b := scripted(t, model.WriteFile(path, "new").And(model.EditFile(path, "old", "new")))
		b.write("sub/f", "old")
		b.write(".git/config", "old")
		b.write("huge", "old")
		b.must(os.Truncate(filepath.Join(b.dir, "huge"), 9<<20))
		b.link("out", outside)
		b.link("inner", "sub/f")
		b.link("dangling", filepath.Join(outside, "g"))
		b.must(syscall.Mkfifo(filepath.Join(b.dir, "pipe"), 0o644))
		b.fix()
		for _, output := range b.lastRequest().Outputs {
			if !strings.HasPrefix(output.Stdout, "Error") || !strings.Contains(output.Stdout, why) {
				t.Errorf("%s: got %q, want %q", path, output.Stdout, why)
			}
		}
		b.wantFile("sub/f", "old")
		b.wantFile(".git/config", "old")
		b.wantFile("out/f", "old")
	}
	if entries, err := os.ReadDir(outside); err != nil || len(entries) != 1 {
		t.Errorf("outside the workspace: %v, %v", entries, err)
	}
}
