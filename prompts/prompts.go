// Package prompts holds what autofixd tells its models: a template for each
// prompt and a JSON schema for each structured answer.
package prompts

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"text/template"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"autofixd/internal/job"
)

//go:embed *.md *.schema.json
var embedded embed.FS

// Set is every prompt and schema, parsed.
type Set struct {
	templates *template.Template
	schemas   map[string]json.RawMessage
}

// Load parses the embedded files. A file of the same name in overrideDir
// replaces one; an empty overrideDir replaces none.
func Load(overrideDir string) (*Set, error) {
	set := &Set{templates: template.New("").Funcs(functions()), schemas: map[string]json.RawMessage{}}
	if err := set.add(embedded); err != nil {
		return nil, err
	}
	if overrideDir == "" {
		return set, nil
	}
	if err := set.add(os.DirFS(overrideDir)); err != nil {
		return nil, &job.Problem{Kind: job.Misconfigured, Err: err,
			Cause:  fmt.Sprintf("cannot use the prompts in %s: %v", overrideDir, err),
			Remedy: "Correct that, or remove prompts_dir from the config."}
	}
	return set, nil
}

func (s *Set) add(files fs.FS) error {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if ext := path.Ext(name); ext != ".md" && ext != ".json" || ignored(name) {
			continue
		}
		if _, err := fs.Stat(embedded, name); err != nil {
			return fmt.Errorf("%s is not the name of a prompt or schema", name)
		}
		if err := s.addFile(files, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// ignored files are a person's notes, and what editors and macOS leave beside a file.
func ignored(name string) bool {
	return strings.EqualFold(name, "README.md") || strings.HasPrefix(name, ".")
}

func (s *Set) addFile(files fs.FS, name string) error {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return err
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("the file is empty")
	}
	if path.Ext(name) == ".md" {
		_, err := s.templates.New(name).Parse(string(data))
		return err
	}
	if !json.Valid(data) {
		return errors.New("not valid JSON")
	}
	s.schemas[name] = data
	return nil
}

// Render fills in the template name.md.
func (s *Set) Render(name string, data any) (string, error) {
	var text strings.Builder
	if err := s.templates.ExecuteTemplate(&text, name+".md", data); err != nil {
		return "", &job.Problem{Kind: job.Misconfigured, Err: err,
			Cause:  fmt.Sprintf("cannot render the prompt %s.md: %v", name, err),
			Remedy: "Correct your copy in prompts_dir, or delete it to use the built-in one."}
	}
	return strings.TrimSpace(text.String()), nil
}

// Schema returns name.schema.json.
func (s *Set) Schema(name string) json.RawMessage { return s.schemas[name+".schema.json"] }
