package frames

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
)

// framePath is the name that a frame gives its file, less whatever the
// platform or a bundler added.
type framePath struct {
	segments []string
	// own counts the last segments that are known to be the file's path within
	// its project. The segments before them name a folder on some machine.
	own int
	// served means that a browser fetched the file, so it may be a build's output.
	served bool
}

var (
	schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+):(//[^/]*)?`)
	drivePattern  = regexp.MustCompile(`^/?[A-Za-z]:/`)
	// Next.js and Turbopack put a layer or a root before the path, and a query or a layer after it.
	bundlerPrefix = regexp.MustCompile(`^/?(\([\w-]+\)/\./|\[project\]/)`)
	bundlerSuffix = regexp.MustCompile(`\?.*| \[[\w-]+\] \(\w+\).*`)
	// Yarn runs a workspace that has peer dependencies under a made-up folder.
	yarnVirtual = regexp.MustCompile(`\.yarn/__virtual__/[^/]+/\d+/`)
)

// parsePath gives no segments for what is not a file of an application, such
// as node:fs or a browser extension.
func parsePath(name string) framePath {
	name = bundlerSuffix.ReplaceAllString(strings.ReplaceAll(name, `\`, "/"), "")
	var parsed framePath
	if match := schemePattern.FindStringSubmatch(name); match != nil {
		name = name[len(match[0]):]
		switch scheme := strings.ToLower(match[1]); {
		case match[2] == "" || strings.HasSuffix(scheme, "-extension"):
			return framePath{}
		case scheme == "webpack" || scheme == "webpack-internal" || scheme == "turbopack":
			name = strings.TrimPrefix(name, "/")
		default:
			parsed.served = scheme != "file" && scheme != "app"
			name, _, _ = strings.Cut(name, "#")
			if unescaped, err := url.PathUnescape(name); err == nil {
				name = unescaped
			}
		}
	}
	name = drivePattern.ReplaceAllString(bundlerPrefix.ReplaceAllString(name, ""), "/")
	parsed.segments = split(yarnVirtual.ReplaceAllString(name, ""))
	if !strings.HasPrefix(name, "/") {
		parsed.own = len(parsed.segments)
	}
	return parsed
}

// split gives a path's segments, none of them empty, "." or "..".
func split(name string) []string {
	return strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' })
}

// pathOf joins what a frame's names say.
func pathOf(frame crash.Frame) framePath {
	short, full := parsePath(frame.Filename), parsePath(frame.AbsPath)
	if frame.AbsPath != "" && len(full.segments) == 0 {
		return framePath{}
	}
	if sharedSuffix(full.segments, short.segments) < len(short.segments) {
		short.served = short.served || full.served
		return short
	}
	// A bare file name says nothing about where the project starts.
	if short.own > 1 {
		full.own = short.own
	}
	return full
}

func (p framePath) String() string { return strings.Join(p.segments, "/") }

func (p framePath) hasExtension(extensions ...string) bool {
	return slices.Contains(extensions, path.Ext(p.String()))
}

func (p framePath) isScript() bool { return p.hasExtension(".js", ".mjs", ".cjs") }

// sharedSuffix counts the last segments that a and b have in common.
func sharedSuffix(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
