// Package frames maps the frames of a stack to the files of a repository.
package frames

import (
	"path"
	"slices"
	"strings"
	"sync"

	"autofixd/internal/job"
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
	byName    map[string][]trackedFile
	goModules func() map[string][]string
}

type trackedFile struct {
	path     string
	segments []string
}

// NewMapper indexes a tree. It reads no file until a frame needs it.
func NewMapper(tree Tree, mapping Mapping) *Mapper {
	m := &Mapper{tree: tree, dir: split(mapping.Dir), tracked: map[string]bool{}, byName: map[string][]trackedFile{}}
	m.goModules = sync.OnceValue(m.readGoModules)
	m.pathMap = slices.SortedStableFunc(slices.Values(mapping.PathMap), func(a, b Prefix) int {
		return len(parsePath(b.From).segments) - len(parsePath(a.From).segments)
	})
	for _, file := range tree.Files() {
		m.tracked[file] = true
		if segments := strings.Split(file, "/"); !inDependencyFolder(segments) {
			m.byName[path.Base(file)] = append(m.byName[path.Base(file)], trackedFile{file, segments})
		}
	}
	return m
}

// maxSites bounds the frames of one event that are compared with their files.
const maxSites = 100

// Sites gives the frames that are in the repository, each line once, from the
// root cause's failing frame outwards.
func (m *Mapper) Sites(occurrence *crash.Occurrence) []job.Site {
	if occurrence == nil {
		return nil
	}
	var sites []job.Site
	compared, listed := map[job.Site]bool{}, map[job.Site]bool{}
	sources := map[string]*sourceFile{}
	for _, stack := range occurrence.Stacks() {
		for _, frame := range slices.Backward(stack) {
			file, trust := m.find(frame)
			sent := job.Site{Path: file, Line: frame.Line}
			if file == "" || compared[sent] || len(compared) == maxSites {
				continue
			}
			compared[sent] = true
			if sources[file] == nil {
				sources[file] = newSourceFile(m.read(file))
			}
			if !trust.holds(frame, sources[file]) {
				continue
			}
			line, drift := sources[file].locate(frame)
			if place := (job.Site{Path: file, Line: line}); !listed[place] {
				listed[place] = true
				sites = append(sites, job.Site{Path: file, Line: line, Function: frame.Function, Drift: drift})
			}
		}
	}
	return sites
}

// find names the frame's file, if it has one, going by names alone.
func (m *Mapper) find(frame crash.Frame) (string, confidence) {
	p := pathOf(frame)
	if len(p.segments) == 0 {
		return "", doubtful
	}
	if file := m.configuredFile(p); file != "" {
		return file, sure
	}
	if isForeign(frame) {
		return m.installedFile(p), sure
	}
	if isCompiled(frame, p) {
		return "", doubtful
	}
	if p.hasExtension(".go") {
		if file, decided := m.goFile(frame, p); decided {
			return file, sure
		}
	}
	best, found := m.bestMatch(p.segments)
	if !found {
		return "", doubtful
	}
	return best.file, best.confidence(frame, p)
}

// configuredFile applies the path map, to the whole path and to its part
// within the project.
func (m *Mapper) configuredFile(p framePath) string {
	for _, prefix := range m.pathMap {
		from := parsePath(prefix.From).segments
		for _, segments := range [][]string{p.segments, p.segments[len(p.segments)-p.own:]} {
			if !hasPrefix(segments, from) || inDependencyFolder(segments[len(from):]) {
				continue
			}
			swapped := slices.Concat(split(prefix.To), segments[len(from):])
			for _, file := range []string{path.Join(swapped...), path.Join(slices.Concat(m.dir, swapped)...)} {
				if m.tracked[file] {
					return file
				}
			}
		}
	}
	return ""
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

func hasPrefix(segments, prefix []string) bool {
	return len(segments) >= len(prefix) && slices.Equal(segments[:len(prefix)], prefix)
}
