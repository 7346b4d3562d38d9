package frames

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
)

// This file tells built scripts from written ones, and finds by names what one was built from.

var (
	// outputFolders hold nothing but what a build made.
	outputFolders = []string{"dist", ".next", "_next", ".nuxt", "_nuxt", ".output", ".svelte-kit"}
	// usualOutputs are what src is built into where no settings say so.
	usualOutputs     = []string{"dist", "build", "out", "lib"}
	sourceExtensions = []string{".ts", ".tsx", ".mts", ".cts", ".jsx", ".js", ".mjs", ".cjs", ".vue", ".svelte"}
	notShipped       = regexp.MustCompile(`\.(d|test|spec|min)\.\w+$|(^|/)(__tests__|__mocks__)/`)
)

// A column is one of minified code if it is further right than anyone writes by
// hand. In a file's first lines, less will do.
const (
	minifiedColumn = 1000
	longLine       = 200
	firstLines     = 3
)

func isMinified(frame crash.Frame) bool {
	p := pathOf(frame)
	long := frame.Column > longLine || strings.Contains(frame.Code(), crash.Snip)
	return p.isScript() && (frame.Column > minifiedColumn || long && frame.Line <= firstLines ||
		strings.Contains(path.Base(p.String()), ".min."))
}

// Minified gives the innermost frame that is in minified code and not a library's.
func (m *Mapper) Minified(occurrence *crash.Occurrence) (crash.Frame, bool) {
	for _, stack := range occurrence.Stacks() {
		for _, frame := range slices.Backward(stack) {
			if isMinified(frame) && m.isOwnScript(frame) {
				return frame, true
			}
		}
	}
	return crash.Frame{}, false
}

// isOwnScript tells whether a frame is in a script that may have been built from the repository.
func (m *Mapper) isOwnScript(frame crash.Frame) bool {
	p := pathOf(frame)
	if !p.isScript() {
		return false
	}
	_, inside := m.ownPackage(p)
	return inside != "" || !isLibrary(frame) && (!inVendorFolder(p.segments) || m.isBuilt(frame, p))
}

// isBuilt tells whether a frame's line is one of a build's output.
func (m *Mapper) isBuilt(frame crash.Frame, p framePath) bool {
	if !p.isScript() {
		return false
	}
	if isMinified(frame) {
		return true
	}
	best, found := m.bestMatch(p.segments)
	for _, output := range m.builtBySettings(p.segments) {
		if !found || best.file == path.Join(output.segments...) || m.match(output, p.segments).compare(best) > 0 {
			return true
		}
	}
	if found && !isOutput(split(best.file)) {
		// The repository may have a written folder of such a name, as src/dist.
		return holdsAny(p.segments[:len(p.segments)-best.shared], outputFolders...)
	}
	return holdsAny(p.segments, outputFolders...)
}

// isOutput tells whether a tracked file is a build's output.
func isOutput(segments []string) bool {
	if src := slices.Index(segments, "src"); src >= 0 {
		segments = segments[:src]
	}
	return holdsAny(segments, outputFolders...)
}

func isScriptSource(file string) bool {
	return slices.Contains(sourceExtensions, path.Ext(file)) && !notShipped.MatchString(file) && !isOutput(split(file))
}

// origin names the file that a script was built from. It is sure of a file in a folder of the
// same name. A lone dist/index.js is only likely, since it may be a bundle of many files.
func (m *Mapper) origin(p framePath) (string, confidence) {
	for _, place := range m.configuredPaths(p) {
		if best, found := m.bestOrigin(split(place), "."); found && best.whole && best.shared >= len(split(place)) {
			return best.file, m.trustIn(best, p)
		}
	}
	if folder, inside := m.ownPackage(p); inside != "" {
		if best, found := m.bestOrigin(split(path.Join(folder, inside)), folder); found {
			return best.file, max(m.trustIn(best, p), likely)
		}
		return "", doubtful
	}
	best, found := m.bestOrigin(p.segments, ".")
	switch {
	case !found:
		return "", doubtful
	case best.shared < 2 || best.stray() || p.served:
		return best.file, doubtful
	}
	return best.file, m.trustIn(best, p)
}

func (m *Mapper) trustIn(origin match, p framePath) confidence {
	if sharedSuffix(withoutExtension(split(origin.file)), withoutExtension(p.segments)) > 1 {
		return sure
	}
	return likely
}

// bestOrigin compares a script's path with the outputs of the sources in a folder:
// those that the build's settings give, unless one of the usual ones is closer.
func (m *Mapper) bestOrigin(segments []string, folder string) (match, bool) {
	outside := func(file trackedFile) bool { return !hasPrefix(split(file.path), split(folder)) }
	set, isSet := m.bestOf(slices.DeleteFunc(m.builtBySettings(segments), outside), segments)
	usual, isUsual := m.bestOf(slices.DeleteFunc(m.builtAsUsual(segments), outside), segments)
	if set.file != "" && (usual.file == "" || set.compare(usual) >= 0) {
		return set, isSet
	}
	return usual, isUsual
}

// builtAsUsual lists the sources of a script's name, each with the paths that it might be built to.
func (m *Mapper) builtAsUsual(segments []string) []trackedFile {
	name := segments[len(segments)-1]
	var outputs []trackedFile
	for _, extension := range sourceExtensions {
		// A script of the very name is a source only if the frame is in a copy of it.
		if stem(name)+extension == name && !holdsAny(segments, slices.Concat(outputFolders, usualOutputs)...) {
			continue
		}
		for _, file := range m.byName[stem(name)+extension] {
			if !isScriptSource(file.path) {
				continue
			}
			beside := append(slices.Clone(file.segments[:len(file.segments)-1]), name)
			outputs = append(outputs, trackedFile{file.path, beside})
			if src := slices.Index(beside, "src"); src >= 0 {
				for _, folder := range usualOutputs {
					output := slices.Replace(slices.Clone(beside), src, src+1, folder)
					outputs = append(outputs, trackedFile{file.path, output})
				}
			}
		}
	}
	return outputs
}

// builtBySettings lists the sources that some build turns into a script with this path's ending,
// each with its output's path.
func (m *Mapper) builtBySettings(segments []string) []trackedFile {
	var outputs []trackedFile
	for _, build := range m.builds() {
		for i, folder := range segments[:len(segments)-1] {
			if folder != path.Base(build.out) {
				continue
			}
			rest := path.Join(segments[i+1:]...)
			if file := m.sourceNamed(build.roots, stem(rest)); file != "" && file != path.Join(build.out, rest) {
				outputs = append(outputs, trackedFile{file, split(path.Join(build.out, rest))})
			}
		}
	}
	return outputs
}

func (m *Mapper) sourceNamed(roots []string, name string) string {
	for _, root := range roots {
		for _, extension := range sourceExtensions {
			if file := path.Join(root, name) + extension; m.tracked[file] {
				return file
			}
		}
	}
	return ""
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func withoutExtension(segments []string) []string { return split(stem(path.Join(segments...))) }
