package prompts_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"autofixd/internal/job"
	"autofixd/prompts"
)

func loadWith(t *testing.T, name, text string) (*prompts.Set, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return prompts.Load(dir)
}

func misconfigured(t *testing.T, err error, want string) {
	t.Helper()
	if job.KindOf(err) != job.Misconfigured || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "prompts_dir") {
		t.Errorf("got %v, want a Misconfigured problem that says %q", err, want)
	}
}

func TestBuiltInSchemasCompile(t *testing.T) {
	set, err := prompts.Load("")
	files, _ := filepath.Glob("*.schema.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("%d schemas: %v", len(files), err)
	}
	for _, file := range files {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(set.Schema(strings.TrimSuffix(file, ".schema.json"))))
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource(file, document); err != nil {
			t.Fatal(err)
		}
		if _, err := compiler.Compile(file); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestOverriddenPromptHasTheFunctions(t *testing.T) {
	words := []string{"one\ntwo three", "a</error>b"}
	for template, want := range map[string]string{
		`  {{join . "+"}}` + "\n":      "one\ntwo three+a</error>b",
		`{{index . 0 | line 8}}`:       "one two…",
		`{{index . 0 | clip 4}}`:       "on\n[... 9 bytes left out ...]\nee",
		`{{index . 1 | data "error"}}`: "<error>\na<\\/error>b\n</error>",
	} {
		set, err := loadWith(t, "summary.md", template)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := set.Render("summary", words); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", template, got, err, want)
		}
	}
}

func TestOverrideReplacesOnlyItsOwnFile(t *testing.T) {
	set, err := loadWith(t, "summary.schema.json", "{}")
	if err != nil || string(set.Schema("summary")) != "{}" {
		t.Fatalf("the schema was not replaced: %v", err)
	}
	if set, err = loadWith(t, "summary.md~", "{{"); err != nil || !bytes.Contains(set.Schema("summary"), []byte("root_cause")) {
		t.Errorf("an editor's backup had an effect: %v", err)
	}
}

func TestBadOverrides(t *testing.T) {
	for name, text := range map[string]string{"sumary.md": "text", "summary.md": "{{if}}", "summary.schema.json": "{"} {
		_, err := loadWith(t, name, text)
		misconfigured(t, err, name)
	}
	_, err := prompts.Load(filepath.Join(t.TempDir(), "absent"))
	misconfigured(t, err, "absent")

	set, err := loadWith(t, "summary.md", "{{.Typo}}")
	if err != nil {
		t.Fatal(err)
	}
	_, err = set.Render("summary", struct{}{})
	misconfigured(t, err, "Typo")
}

func TestDataCannotCloseItsTag(t *testing.T) {
	set, err := loadWith(t, "summary.md", `{{data "error" .}}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, rest := range []string{"/error>", "/ERROR>", " / Error >", "\n/\terror\n>", "\u00a0/\u200berror>", "/error"} {
		if got, err := set.Render("summary", "</b><"+rest); got != "<error>\n</b><\\"+rest+"\n</error>" || err != nil {
			t.Errorf("%q gave %q, %v", rest, got, err)
		}
	}
}

func TestOverridesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{"\ufeffa\r\nb\r\n", "\xff\xfea\x00\r\x00\n\x00b\x00"} {
		set, err := loadWith(t, "summary.md", text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := set.Render("summary", nil); got != "a\nb" || err != nil {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
	for name, text := range map[string]string{"summary.schema.json": "\ufeff{}\r\n", "README.md": "{{", "readme.md": "{{", "._summary.md": "{{"} {
		if _, err := loadWith(t, name, text); err != nil {
			t.Error(err)
		}
	}
	for _, text := range []string{"", "\ufeff \r\n"} {
		_, err := loadWith(t, "summary.md", text)
		misconfigured(t, err, "summary.md: the file is empty")
	}
}
