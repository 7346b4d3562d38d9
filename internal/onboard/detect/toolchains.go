package detect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"autofixd/internal/onboard/ci"
)

// Toolchain is a language that the commands need.
type Toolchain struct {
	// Name is node, python, go, java, rust, ruby or php.
	Name string `json:"name"`
	// Version has one to three numbers, and is empty if no file gives one.
	Version string `json:"version"`
}

// language is how a toolchain shows in commands, in CI and in a repository's files.
type language struct {
	name     string
	programs *regexp.Regexp
	// images are its names as a container.
	images string
	// versions has a file's name, then a pattern whose group is the version in it.
	versions [][2]string
}

const versionNumber = `(\d+(?:\.\d+){0,2})`

func languages() []language {
	return []language{
		{
			"go", oneOf(`go gofmt golangci-lint`), "golang", [][2]string{
				{"go.mod", `(?m)^toolchain go`}, {"go.mod", `(?m)^go `},
			},
		},
		{"java", oneOf(`java mvnw? gradlew?`), "maven gradle eclipse-temurin openjdk", [][2]string{
			{".java-version", ``}, {"pom.xml", `<(?:java\.version|jdk\.version|maven\.compiler\.\w+|release)>(?:1\.)?`},
			{"build.gradle", `JavaLanguageVersion\.of\(|VERSION_`}, {
				"build.gradle.kts", `JavaLanguageVersion\.of\(|VERSION_`,
			},
		}},
		{
			"rust", oneOf(`cargo`), "rust", [][2]string{
				{"rust-toolchain.toml", `channel *= *"`}, {"rust-toolchain", `^`},
			},
		},
		{
			"ruby", oneOf(`ruby bundle rails rake`), "ruby", [][2]string{
				{".ruby-version", ``}, {"Gemfile", `(?m)^ruby ["']\D*`},
			},
		},
		{"php", oneOf(`php composer phpunit`), "php", [][2]string{{"composer.json", `"php" *: *"\D*`}}},
		{
			"python", pythonPrograms, "python", [][2]string{
				{".python-version", ``}, {"pyproject.toml", `requires-python *= *["']\D*`},
			},
		},
		{"node", oneOf(`node npm npx pnpm yarn bun`), "node", [][2]string{
			{".nvmrc", `^v?`}, {".node-version", `^v?`}, {"package.json", `"node" *: *"\D*`},
		}},
	}
}

var pythonPrograms = oneOf(`python\S* pip\S* pytest uvx? poetry pdm tox`)

// toolchainOfAction reads an action such as actions/setup-node.
func toolchainOfAction(step ci.Step) (Toolchain, bool) {
	_, name, _ := strings.Cut(path.Base(step.Action), "setup-")
	written := step.With.Get(name + "-version")
	if strings.HasSuffix(step.Action, "rust-toolchain") {
		name, written = "rust", cmp.Or(step.With.Get("toolchain"), step.ActionVersion)
	}
	known := slices.ContainsFunc(languages(), func(each language) bool { return each.name == name })
	return Toolchain{name, versionIn(written, `^\D{0,2}`)}, known
}

func toolchainOfImage(image string) (Toolchain, bool) {
	name, tag, _ := strings.Cut(path.Base(image), ":")
	for _, each := range languages() {
		if !slices.Contains(strings.Fields(each.images), name) {
			continue
		}
		if name == "maven" || name == "gradle" { // the tag starts with their own version
			return Toolchain{each.name, versionIn(tag, `(?:temurin|jdk|corretto)-?`)}, true
		}
		return Toolchain{each.name, versionIn(tag, `^`)}, true
	}
	return Toolchain{}, false
}

func versionIn(text, before string) string {
	match := regexp.MustCompile(`(?:` + before + `)` + versionNumber + `(?:$|[^\w]|u)`).FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1]
}

// toolchains lists those that the commands use, that of the tests first. Each has the newest
// version that the CI or a file of the repository asks for.
func (f folder) toolchains(found Fresh, fromCI []Toolchain) []Toolchain {
	var ofTests, others []Toolchain
	uses := func(each language, lines string) bool {
		return each.programs.MatchString(lines + "\n" + f.behind(lines, 0))
	}
	for _, each := range languages() {
		inCI := slices.ContainsFunc(fromCI, func(other Toolchain) bool { return other.Name == each.name })
		if !inCI && !uses(each, found.allLines()) {
			continue
		}
		versions := []string{versionIn(f.readAbove(".tool-versions"), `(?m)^`+each.name+`(?:js|lang)? \D*`)}
		for _, place := range each.versions {
			versions = append(versions, versionIn(f.readAbove(place[0]), place[1]))
		}
		for _, other := range fromCI {
			if other.Name == each.name {
				versions = append(versions, other.Version)
			}
		}
		newest := slices.MaxFunc(versions, func(a, b string) int { return semver.Compare("v"+a, "v"+b) })
		if uses(each, found.Test.Line) {
			ofTests = append(ofTests, Toolchain{each.name, newest})
		} else {
			others = append(others, Toolchain{each.name, newest})
		}
	}
	return append(ofTests, others...)
}

func (f folder) readAbove(name string) string {
	return folder{f.repo, "."}.read(f.above(name))
}
