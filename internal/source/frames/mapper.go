// Package frames maps the frames of a stack to the files of a repository.
package frames

import (
	"path"
	"slices"
	"strings"
	"sync"

	"autofixd/internal/source/crash"
)

// Tree is the tracked files of one commit. Paths have slashes and start at the
// repository's root.
type Tree interface {
	Files() []string
	ReadFile(path string) ([]byte, error)
}

// Mapping holds a project's settings for finding its files.
type Mapping struct {
	// Dir is the project's folder in a monorepo. Its files win over others of the same name.
	Dir string
	// PathMap is tried before anything else, the longest From first.
	PathMap []Prefix
}

// Prefix says that the folder From in a frame is the folder To in the
// repository. To starts at the root, or else at Dir.
type Prefix struct{ From, To string }

// Mapper finds the tracked files that frames name. It would rather map nothing
// than the wrong file. It is safe for concurrent use if its Tree is.
type Mapper struct {
	tree    Tree
	dir     []string
	pathMap []Prefix
	tracked map[string]bool
	// byName leaves out vendored dependencies.
	byName map[string][]trackedFile
	// Each of these reads its files when it is first needed.
	goModules func() map[string][]string
	packages  []packageKind
	builds    func() []buildSetting
	scripts   func() []fileText
}

type trackedFile struct {
	path     string
	segments []string
}

// NewMapper indexes a tree. It reads no file until a frame needs it.
func NewMapper(tree Tree, mapping Mapping) *Mapper {
	m := &Mapper{tree: tree, dir: split(mapping.Dir), tracked: map[string]bool{}, byName: map[string][]trackedFile{}}
	m.goModules, m.builds = sync.OnceValue(m.readGoModules), sync.OnceValue(m.readBuildSettings)
	m.packages = m.packageKinds()
	m.scripts = sync.OnceValue(func() []fileText { return m.readAll(isScriptSource) })
	m.pathMap = slices.SortedStableFunc(slices.Values(mapping.PathMap), func(a, b Prefix) int {
		return len(parsePath(b.From).segments) - len(parsePath(a.From).segments)
	})
	for _, file := range tree.Files() {
		m.tracked[file] = true
	}
	for _, file := range tree.Files() {
		if segments := strings.Split(file, "/"); !m.isVendored(segments) {
			m.byName[path.Base(file)] = append(m.byName[path.Base(file)], trackedFile{file, segments})
		}
	}
	return m
}

// find names the frame's file, if the repository has that very file, going by names alone.
func (m *Mapper) find(frame crash.Frame) (string, confidence) {
	if isJVM(frame) {
		return m.jvmFile(frame)
	}
	p := pathOf(frame)
	if len(p.segments) == 0 {
		return "", doubtful
	}
	configured := m.configuredPaths(p)
	if i := slices.IndexFunc(configured, func(file string) bool { return m.tracked[file] }); i >= 0 {
		return configured[i], sure
	}
	if folder, inside := m.ownPackage(p); inside != "" {
		file := path.Join(folder, inside)
		if !m.tracked[file] || m.isBuilt(frame, parsePath(file)) {
			return "", doubtful
		}
		return file, likely
	}
	if isLibrary(frame) {
		return m.pythonPackageFile(p)
	}
	if m.isBuilt(frame, p) {
		return "", doubtful
	}
	if p.hasExtension(".go") {
		if file, decided := m.goFile(frame, p); decided {
			return file, sure
		}
	}
	best, found := m.bestMatch(p.segments)
	switch {
	case !found:
		return "", doubtful
	case !inVendorFolder(p.segments[:len(p.segments)-best.shared]):
		return best.file, best.confidence(frame, p)
	case best.whole && !p.hasExtension(".php"):
		// The application may be deployed in a folder of that name. In PHP it is always Composer's.
		return best.file, doubtful
	}
	return "", doubtful
}

// configuredPaths applies the path map, to the whole path and to its part
// within the project. They need not be tracked.
func (m *Mapper) configuredPaths(p framePath) []string {
	var paths []string
	for _, prefix := range m.pathMap {
		from := parsePath(prefix.From).segments
		for _, segments := range [][]string{p.segments, p.segments[len(p.segments)-p.own:]} {
			if !hasPrefix(segments, from) {
				continue
			}
			rest := segments[len(from):]
			swapped := slices.Concat(split(prefix.To), rest)
			for _, place := range [][]string{swapped, slices.Concat(m.dir, swapped)} {
				if len(place) > 0 && (!mayBeDependency(rest) || !m.isVendored(place)) {
					paths = append(paths, path.Join(place...))
				}
			}
		}
	}
	return paths
}

func (m *Mapper) inProject(file string) bool { return hasPrefix(split(file), m.dir) }

// read gives nil for a file that is not tracked or cannot be read; its frame
// then has nothing to be compared with.
func (m *Mapper) read(file string) []byte {
	if !m.tracked[file] {
		return nil
	}
	data, err := m.tree.ReadFile(file)
	if err != nil {
		return nil
	}
	return data
}

// The search for a name or a line reads no more of the repository than this.
const (
	maxSearchedFiles = 5000
	maxSearchedBytes = 16 << 20
	maxSearchedFile  = 256 << 10
)

type fileText struct{ path, text string }

// readAll reads the repository's own files that keep picks, the project's first.
func (m *Mapper) readAll(keep func(file string) bool) []fileText {
	var texts []fileText
	files, room := slices.DeleteFunc(m.ownFiles(), func(file string) bool { return !keep(file) }), maxSearchedBytes
	for _, file := range files[:min(len(files), maxSearchedFiles)] {
		data := m.read(file)
		if room -= len(data); room < 0 {
			break
		}
		if len(data) <= maxSearchedFile {
			texts = append(texts, fileText{file, string(data)})
		}
	}
	return texts
}

// ownFiles lists all but vendored dependencies, the project's first.
func (m *Mapper) ownFiles() []string {
	var inside, outside []string
	for _, file := range m.tree.Files() {
		switch segments := strings.Split(file, "/"); {
		case m.isVendored(segments):
		case hasPrefix(segments, m.dir):
			inside = append(inside, file)
		default:
			outside = append(outside, file)
		}
	}
	return append(inside, outside...)
}

func hasPrefix(segments, prefix []string) bool {
	return len(segments) >= len(prefix) && slices.Equal(segments[:len(prefix)], prefix)
}
