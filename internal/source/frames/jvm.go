package frames

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
)

var (
	jvmExtensions = []string{".java", ".kt", ".scala", ".groovy"}
	jvmClass      = regexp.MustCompile(`^([a-z_]\w*\.)+[A-Z]\w*(\$\w+)*$`)
	jvmPackage    = regexp.MustCompile(`(?m)^\s*package\s+([\w.]+)`)
)

// isJVM also holds for a class that was compiled without its file's name.
func isJVM(frame crash.Frame) bool {
	if frame.Path() == "" || frame.Path() == "Unknown Source" {
		return jvmClass.MatchString(frame.Module)
	}
	return frame.Module != "" && slices.Contains(jvmExtensions, path.Ext(frame.Filename))
}

// jvmFile goes by the class's package, which gives the folders or is declared in the file.
// The class gives the file's name only where the frame has none.
func (m *Mapper) jvmFile(frame crash.Frame) (string, confidence) {
	parts := strings.Split(frame.Module, ".")
	folders, class := parts[:len(parts)-1], parts[len(parts)-1]
	names := []string{path.Base(frame.Filename)}
	if !slices.Contains(jvmExtensions, path.Ext(frame.Filename)) {
		outer, _, _ := strings.Cut(class, "$")
		names = []string{outer + ".java", strings.TrimSuffix(outer, "Kt") + ".kt", outer + ".scala", outer + ".groovy"}
	}
	for _, name := range names {
		segments := split(path.Join(path.Join(folders...), name))
		p := framePath{segments: segments, own: len(segments)}
		for _, file := range m.configuredPaths(p) {
			if m.tracked[file] {
				return file, sure
			}
		}
		if isLibrary(frame) {
			continue
		}
		if best, found := m.bestMatch(segments); found && best.shared == len(segments) {
			return best.file, best.confidence(frame, p)
		}
		if file := m.oneOf(m.declaring(name, strings.Join(folders, "."))); file != "" {
			return file, sure
		}
	}
	return "", doubtful
}

// declaring lists the files of that name in a package. Kotlin and Scala may have it in any folder.
func (m *Mapper) declaring(name, packageName string) []string {
	var files []string
	for _, file := range m.byName[name][:min(len(m.byName[name]), maxSites)] {
		if found := jvmPackage.FindSubmatch(m.read(file.path)); found != nil && string(found[1]) == packageName {
			files = append(files, file.path)
		}
	}
	return files
}
