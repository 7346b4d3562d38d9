package frames

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
)

// This file knows code that is not the project's to fix. A frame's in_app flag
// does not: SDKs get it wrong in both directions.

var (
	dependencyFolders = []string{
		"node_modules", "bower_components", ".yarn", "site-packages", "dist-packages",
		"vendor", "_vendor", "third_party", ".cargo", "~",
	}
	libraryPath = regexp.MustCompile(strings.Join([]string{
		`(^|/)pkg/mod/`, `^usr/(local|lib)/go[^/]*/src/`, // Go
		`(?i:(^|/)(lib(64)?/(python|pypy)\d[^/]*|python\d+/lib)/)`, `venv/bin/`, // Python
		`(^|/)lib/ruby/`, `(^|/)gems/[^/]+-[0-9a-f][^/]*/`, `^\S+ \(\d[^)]*\) `, // Ruby, and "rack (2.2.9) lib/rack.rb"
		`^usr/share/(php|pear)/`, `^rustc/`,
	}, "|"))
	jvmLibrary = regexp.MustCompile(`^(java|javax|jdk|sun|com\.sun|kotlin|kotlinx|scala|android|androidx)\.`)
)

func inDependencyFolder(segments []string) bool {
	return slices.ContainsFunc(segments, func(folder string) bool { return slices.Contains(dependencyFolders, folder) })
}

// isForeign tells whether a frame is in a dependency or a standard library.
func isForeign(frame crash.Frame) bool {
	if isJVM(frame) {
		return jvmLibrary.MatchString(frame.Module)
	}
	return slices.ContainsFunc([]framePath{parsePath(frame.Filename), parsePath(frame.AbsPath)},
		func(p framePath) bool {
			return inDependencyFolder(p.segments) || libraryPath.MatchString(p.String())
		})
}

// minifiedColumn is further right than anyone writes by hand.
const minifiedColumn = 1000

// isCompiled tells whether a frame's line is one of a build's output.
func isCompiled(frame crash.Frame, p framePath) bool {
	return p.isScript() && (frame.Column > minifiedColumn || strings.Contains(path.Base(p.String()), ".min.") ||
		slices.ContainsFunc(p.segments, func(folder string) bool {
			return slices.Contains([]string{
				"dist", ".next", "_next", ".nuxt", "_nuxt", ".output", ".svelte-kit",
			}, folder)
		}))
}

// mayBeNodeCore matches the names that Node gave its own files before it had
// the node: scheme, such as events.js and internal/timers.js.
var mayBeNodeCore = regexp.MustCompile(`^(internal/.*|\w+)\.js$`)

// pythonName finds the name in pyproject.toml, setup.cfg or setup.py.
var pythonName = regexp.MustCompile(`(?m)(?:^|[\s(])name\s*=\s*["']?([\w.-]+)`)

// installedFile maps a frame in site-packages when the package there is one
// that the repository itself builds.
func (m *Mapper) installedFile(p framePath) string {
	at := slices.IndexFunc(p.segments, func(folder string) bool {
		return folder == "site-packages" || folder == "dist-packages"
	})
	if at < 0 || at == len(p.segments)-1 {
		return ""
	}
	inside := p.segments[at+1:]
	best, found := m.bestMatch(inside)
	if !found || best.shared < len(inside) || inDependencyFolder(inside) {
		return ""
	}
	root := strings.TrimSuffix(strings.TrimSuffix(best.file, path.Join(inside...)), "src/")
	for _, manifest := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
		declared := pythonName.FindSubmatch(m.read(root + manifest))
		if declared != nil && strings.EqualFold(strings.ReplaceAll(string(declared[1]), "-", "_"), inside[0]) {
			return best.file
		}
	}
	return ""
}
