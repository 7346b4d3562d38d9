package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/verify"
)

// application is a copy of a user's repository, wound back to just before one of its fixes.
type application struct {
	dir, repo string
	project   config.Project
	// fixed has the fix's files. source is the one that each commit changes, and before its text on the parent.
	fixed          map[string]string
	source, before string
	commits        int
}

func (b bench) openApplication(ctx context.Context) (*application, error) {
	settings, err := config.Load(cmp.Or(b.config, filepath.Join(b.checkout, "autofixd.yaml")), nil)
	if err != nil {
		return nil, err
	}
	app := &application{project: settings.Projects[0], fixed: map[string]string{}}
	if len(app.project.Services) > 0 {
		return nil, errors.New("the project has services, which the side by hand cannot start")
	}
	source, err := checkout.Open(ctx, b.checkout, os.Environ())
	if err != nil {
		return nil, err
	}
	fix, err := source.Find(ctx, b.commit)
	if err != nil {
		return nil, err
	}
	if err := app.readFix(ctx, source.Root, fix); err != nil {
		return nil, err
	}
	if app.dir, err = os.MkdirTemp(b.dir, "app"); err != nil {
		return nil, err
	}
	app.repo = filepath.Join(app.dir, "repo")
	if _, err := git(ctx, app.dir, nil, "clone", "--no-checkout", source.Root, app.repo); err != nil {
		return nil, err
	}
	_, err = git(ctx, app.repo, nil, "checkout", "-B", "main", fix.Parent)
	return app, err
}

func (a *application) readFix(ctx context.Context, root string, fix checkout.Commit) (err error) {
	isTest := verify.Settings{Commands: a.project.Commands(), TestFiles: a.project.TestFiles}.IsTestFile
	for _, file := range fix.Paths {
		if a.fixed[file], err = git(ctx, root, nil, "show", fix.Hash+":"+file); err != nil {
			return fmt.Errorf("name a fix that deletes no file with -commit: %w", err)
		}
		before, isNew := git(ctx, root, nil, "show", fix.Parent+":"+file)
		if a.source == "" && isNew == nil && !isTest(file) && commentIn(file) != "" {
			a.source, a.before = file, before
		}
	}
	if a.source == "" || !slices.ContainsFunc(fix.Paths, isTest) {
		return fmt.Errorf("%.10s does not change both code and a test; name a fix that does with -commit", fix.Hash)
	}
	return nil
}

func commentIn(file string) string {
	switch path.Ext(file) {
	case ".py", ".rb":
		return "#"
	case ".go", ".js", ".jsx", ".ts", ".tsx", ".java", ".kt", ".rs":
		return "//"
	}
	return ""
}

// heading moves a file's lines each night, or a compiler would know last night's fix again.
func (a *application) heading(file string) string {
	if commentIn(file) == "" {
		return ""
	}
	return strings.Repeat(commentIn(file)+" Another night.\n", a.commits) + "\n"
}

func (a *application) commit(ctx context.Context) error {
	a.commits++
	if err := os.WriteFile(filepath.Join(a.repo, a.source), []byte(a.heading(a.source)+a.before), 0o644); err != nil {
		return err
	}
	_, err := git(ctx, a.repo, nil, "-c", "user.name=bench", "-c", "user.email=bench@example.invalid",
		"commit", "--all", "--message", "Change a comment")
	return err
}

func (a *application) fixedFiles() map[string]string {
	files := map[string]string{}
	for name, content := range a.fixed {
		files[name] = a.heading(name) + content
	}
	return files
}

func (a *application) writeFix(dir string) (err error) {
	for name, content := range a.fixedFiles() {
		file := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644))
	}
	return err
}

func (a *application) commandsAsYAML() string {
	p := a.project
	text := fmt.Sprintf("    dir: %q\n    setup: %q\n    build: %q\n    lint: %q\n    test: %q\n",
		cmp.Or(p.Dir, "."), p.Setup, p.Build, p.Lint, p.Test)
	text += "    junit: " + listOf(p.JUnit) + "\n    test_files: " + listOf(p.TestFiles) +
		"\n    known_failures: " + listOf(p.KnownFailures) + "\n    env:\n"
	for _, entry := range p.Env {
		name, value, _ := strings.Cut(entry, "=")
		text += fmt.Sprintf("      %s: %q\n", name, value)
	}
	return text
}

func listOf(values []string) string {
	var quoted []string
	for _, value := range values {
		quoted = append(quoted, fmt.Sprintf("%q", value))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
