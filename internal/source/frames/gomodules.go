package frames

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"autofixd/internal/source/crash"
)

// readGoModules gives the folders of each module path that the repository declares.
func (m *Mapper) readGoModules() map[string][]string {
	modules := map[string][]string{}
	for _, file := range m.byName["go.mod"] {
		module := modfile.ModulePath(m.read(file.path))
		if module != "" && !slices.Contains(file.segments, "testdata") {
			modules[module] = append(modules[module], path.Dir(file.path))
		}
	}
	return modules
}

// goFile maps a Go frame by its import path. Where that decides, an empty file
// means a dependency or the standard library. Package main has no import
// path, unless -trimpath put it in the file's name.
func (m *Mapper) goFile(frame crash.Frame, p framePath) (file string, decided bool) {
	trimmed := p.own > 1
	if trimmed {
		if file := m.inGoModule(p.String()); file != "" {
			return file, true
		}
	}
	if frame.Module == "" || frame.Module == "main" {
		return "", trimmed && len(m.goModules()) > 0
	}
	// Symbol names escape the dots in the last part of an import path.
	importPath, _ := url.PathUnescape(frame.Module)
	if len(m.goModules()) == 0 {
		domain, _, _ := strings.Cut(importPath, "/")
		return "", !strings.Contains(domain, ".")
	}
	return m.inGoModule(importPath + "/" + path.Base(p.String())), true
}

// inGoModule turns an import path with a file's name on the end into a tracked file.
func (m *Mapper) inGoModule(name string) string {
	for module := path.Dir(name); module != "." && module != "/"; module = path.Dir(module) {
		var files []string
		for _, folder := range m.goModules()[module] {
			if file := path.Join(folder, strings.TrimPrefix(name, module)); m.tracked[file] {
				files = append(files, file)
			}
		}
		if file := m.oneOf(files); file != "" {
			return file
		}
	}
	return ""
}
