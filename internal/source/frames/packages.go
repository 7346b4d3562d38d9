package frames

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file finds the repository's own packages where they are installed like dependencies.

// packageKind is one package manager's way to name and install a package.
type packageKind struct {
	// installed finds a package's name in a frame's path, and the path within the package.
	installed *regexp.Regexp
	// folders are those of the repository's packages, by name.
	folders func() map[string][]string
}

var (
	inNodeModules = regexp.MustCompile(`^(?:.*/)?node_modules/((?:@[^/]+/)?[^/]+)/(.+)$`)
	inComposer    = regexp.MustCompile(`^(?:.*/)?vendor/([^/]+/[^/]+)/(.+\.php)$`)
	inGems        = regexp.MustCompile(`^(?:.*/gems/)?([\w-]+?)(?:-[0-9a-f][\w.]*/| \(\d[^)]*\) )(.+\.rb)$`)
	inGoCache     = regexp.MustCompile(`^(?:.*/)?pkg/mod/([^@]+)@[^/]+/(.+)$`)
)

func (m *Mapper) packageKinds() []packageKind {
	declared := func(pattern string, name func(manifest string) string) func() map[string][]string {
		return sync.OnceValue(func() map[string][]string {
			folders := map[string][]string{}
			for _, manifest := range m.manifests(pattern) {
				declared := name(manifest)
				folders[declared] = append(folders[declared], path.Dir(manifest))
			}
			return folders
		})
	}
	inJSON := func(manifest string) string {
		var content struct{ Name string }
		_ = json.Unmarshal(m.read(manifest), &content) // a broken one declares no name
		return content.Name
	}
	return []packageKind{
		{inNodeModules, declared("package.json", inJSON)},
		{inComposer, declared("composer.json", inJSON)},
		{inGems, declared("*.gemspec", func(file string) string { return stem(path.Base(file)) })},
		{inGoCache, m.goModules},
	}
}

// maxManifests bounds the manifests of one kind that are read.
const maxManifests = 2000

// manifests lists the files whose names match, but for those of tests and examples.
func (m *Mapper) manifests(pattern string) []string {
	var found []string
	for name, files := range m.byName {
		if matches, _ := path.Match(pattern, name); !matches {
			continue
		}
		for _, file := range files {
			if !holdsAny(file.segments, "testdata", "fixtures", "__fixtures__", "__mocks__", "examples") {
				found = append(found, file.path)
			}
		}
	}
	slices.Sort(found)
	return found[:min(len(found), maxManifests)]
}

// ownPackage gives the repository's folder for the installed package that a frame
// is in, and the frame's path within it. That is empty if the package is another's.
func (m *Mapper) ownPackage(p framePath) (folder, inside string) {
	for _, kind := range m.packages {
		if found := kind.installed.FindStringSubmatch(p.String()); found != nil {
			if folder := m.oneOf(kind.folders()[found[1]]); folder != "" {
				return folder, found[2]
			}
		}
	}
	return "", ""
}

// oneOf gives the only path, or the only one in the project.
func (m *Mapper) oneOf(paths []string) string {
	if len(paths) > 1 {
		paths = slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !m.inProject(file) })
	}
	if len(paths) != 1 {
		return ""
	}
	return paths[0]
}

// pythonName finds the names in pyproject.toml, setup.cfg or setup.py.
var pythonName = regexp.MustCompile(`(?m)(?:^|[\s({])(?:name|include)\s*=\s*["']?([\w.-]+)`)

// pythonPackageFile maps a frame in site-packages to a package that the repository has too.
// A project need not be named like its packages; where it is not, the event's lines decide.
func (m *Mapper) pythonPackageFile(p framePath) (string, confidence) {
	at := slices.IndexFunc(p.segments, func(folder string) bool {
		return folder == "site-packages" || folder == "dist-packages"
	})
	if at < 0 || at == len(p.segments)-1 {
		return "", doubtful
	}
	inside := p.segments[at+1:]
	if len(inside) > 1 && path.Ext(inside[0]) == ".egg" {
		inside = inside[1:]
	}
	best, found := m.bestMatch(inside)
	if !found || best.shared < len(inside) || inDependencyFolder(inside) {
		return "", doubtful
	}
	root := strings.TrimSuffix(best.file, path.Join(inside...))
	if m.tracked[root+"__init__.py"] {
		return "", doubtful // It is imported under another name, so this is a copy.
	}
	for _, manifest := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
		for _, declared := range pythonName.FindAllSubmatch(m.read(strings.TrimSuffix(root, "src/")+manifest), -1) {
			if strings.EqualFold(strings.ReplaceAll(string(declared[1]), "-", "_"), inside[0]) {
				return best.file, sure
			}
		}
	}
	return best.file, doubtful
}
