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
		"node_modules", "bower_components", ".yarn", "site-packages", "dist-packages", "_vendor", ".cargo", "~",
	}
	// vendorFolders hold dependencies in some places, and a shop's code about its vendors in others.
	vendorFolders = []string{"vendor", "third_party"}
	libraryPath   = regexp.MustCompile(strings.Join([]string{
		`(^|/)pkg/mod/`, `^usr/(local|lib)/go[^/]*/src/`, // Go
		`(?i:(^|/)(lib(64)?/(python|pypy)\d[^/]*|python\d+/lib)/)`, `venv/bin/`, // Python
		`(^|/)lib/ruby/`, `(^|/)gems/[^/]+-[0-9a-f][^/]*/`, `^\S+ \(\d[^)]*\) `, // Ruby, and "rack (2.2.9) lib/rack.rb"
		`^usr/share/(php|pear)/`, `^rustc/`,
	}, "|"))
	jvmLibrary = regexp.MustCompile(`^(java|javax|jdk|sun|com\.sun|kotlin|kotlinx|scala|android|androidx)\.`)
)

func holdsAny(segments []string, names ...string) bool {
	return slices.ContainsFunc(segments, func(folder string) bool { return slices.Contains(names, folder) })
}

func inDependencyFolder(segments []string) bool { return holdsAny(segments, dependencyFolders...) }

func inVendorFolder(segments []string) bool { return holdsAny(segments, vendorFolders...) }

func mayBeDependency(segments []string) bool {
	return inDependencyFolder(segments) || inVendorFolder(segments)
}

// isLibrary tells whether a frame is where dependencies or a standard library are installed.
func isLibrary(frame crash.Frame) bool {
	if isJVM(frame) {
		return jvmLibrary.MatchString(frame.Module)
	}
	return slices.ContainsFunc([]framePath{parsePath(frame.Filename), parsePath(frame.AbsPath)},
		func(p framePath) bool {
			return inDependencyFolder(p.segments) || libraryPath.MatchString(p.String())
		})
}

// isVendored tells whether a path in the repository is a dependency's. A vendor folder holds
// those when it is at the top of a project and no Python package, or among a site's assets.
func (m *Mapper) isVendored(segments []string) bool {
	for i, folder := range segments[:len(segments)-1] {
		if slices.Contains(dependencyFolders, folder) {
			return true
		}
		if !slices.Contains(vendorFolders, folder) {
			continue
		}
		parent := path.Join(segments[:i]...)
		has := func(name string) bool { return m.tracked[path.Join(parent, name)] }
		atTop := i == 0 || slices.Equal(segments[:i], m.dir) ||
			slices.ContainsFunc([]string{"go.mod", "composer.json", "Gemfile", "package.json", "Cargo.toml"}, has)
		if atTop && !has(folder+"/__init__.py") || holdsAny(segments[:i], "static", "public", "assets") {
			return true
		}
	}
	return false
}

// mayBeNodeCore matches the names that Node gave its own files before it had
// the node: scheme, such as events.js and internal/timers.js.
var mayBeNodeCore = regexp.MustCompile(`^(internal/.*|\w+)\.js$`)
