package container

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"autofixd/internal/job"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func project(scripts string, toolchains ...string) Needs {
	needs := Needs{Scripts: scripts}
	for _, each := range toolchains {
		name, version, _ := strings.Cut(each, " ")
		needs.Toolchains = append(needs.Toolchains, detect.Toolchain{Name: name, Version: version})
	}
	return needs
}

func dockerfile(projects ...Needs) string {
	text, notes, err := Dockerfile(projects)
	must.Do(err)
	return text + strings.Join(notes, "\n")
}

func TestTheImageHasWhatTheCommandsNeed(t *testing.T) {
	for name, test := range map[string]struct {
		projects      []Needs
		want, wantNot []string
	}{
		"Go with Node": {[]Needs{project("go test ./...\npnpm run lint", "go 1.27.1", "node 22.11.0")},
			[]string{"golang:1.27-bookworm AS go-toolchain\nFROM docker.io/library/node:22-bookworm\n",
				"COPY --from=go-toolchain /usr/local/go /usr/local/go", "GOTOOLCHAIN=auto", "corepack@"}, nil},
		"Java alone": {[]Needs{project("mvn -B test", "java 1.8")},
			[]string{"eclipse-temurin:8-jdk AS",
				"FROM docker.io/library/buildpack-deps:bookworm\n", "/usr/share/maven"}, nil},
		"wrappers": {[]Needs{project("./gradlew test && ./mvnw test", "java")},
			[]string{"JAVA_HOME"}, []string{"gradle", "maven"}},
		"setup installs the manager": {
			[]Needs{project("npm install --global --prefix ~/.local pnpm@9 &&\npnpm test", "node")},
			[]string{"node:24-"}, []string{"corepack"}},
		"a manager brings its toolchain": {[]Needs{project("uv pip install uvicorn")},
			[]string{"python:3.13-", "--no-cache-dir uv\n"}, nil},
		"PHP is the base": {[]Needs{project("composer install", "node 20", "php 7.4")},
			[]string{"php:8.1-cli-bookworm\n", "COPY --from=node-toolchain /usr/local", "composer:2",
				"no image of php 7.4"}, nil},
		"the newest of two projects": {[]Needs{project("", "ruby 3.3.6"), project("", "ruby 3.2"), project("", "ruby")},
			[]string{"ruby:3.3.6-bookworm"}, nil},
		"Rust": {[]Needs{project("", "rust 1.80")}, []string{"rust:1-bookworm", "toolchain install 1.80 "}, nil},
		"packages": {[]Needs{{Packages: []string{"libvips", "redis-server", "$(id)", "-o"},
			Services: []job.Service{{Run: "redis-server"}}}},
			[]string{"ca-certificates git redis-server;", "for package in libvips;",
				"no toolchain that init knows"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			text := dockerfile(test.projects...)
			expect.Text(t, text, test.want...)
			expect.NoText(t, text, test.wantNot...)
		})
	}
}

func ofRepository(name string) string {
	return string(must.Get(os.ReadFile(filepath.Join("..", "..", "..", name))))
}

func TestTheImageIsLaidOutAsTheRepositorysOwn(t *testing.T) {
	_, layout, found := strings.Cut(ofRepository("Dockerfile"), "    fi; \\\n")
	expect.Equal(t, "the layout is found", found, true)
	text := dockerfile(project("", "go"))
	for line := range strings.Lines(layout) {
		if !strings.HasPrefix(line, "COPY") && !strings.HasPrefix(line, "#") {
			expect.Text(t, text, strings.TrimSpace(line))
		}
	}
}

func TestTheComposeFileIsAsHardAsTheRepositorysOwn(t *testing.T) {
	compose := Compose{Path: "/a/compose.yaml", Context: "/a/deploy", Config: "/a/autofixd.yaml", EnvFile: "/a/.env"}
	text := must.Get(compose.Text())
	var written, own struct {
		Services map[string]map[string]any
		Volumes  map[string]any
	}
	must.Do(yaml.Unmarshal([]byte(strings.NewReplacer(`"./.env"`, ".env", `"./deploy"`, ".").Replace(text)), &written))
	must.Do(yaml.Unmarshal([]byte(ofRepository("compose.yaml")), &own))
	if !reflect.DeepEqual(written, own) {
		t.Errorf("init writes %v, and compose.yaml has %v", written, own)
	}
}

func TestOnlyABinaryForLinuxGoesIntoTheImage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test's own binary stands for one that runs in the image")
	}
	dir := must.Get(filepath.EvalSymlinks(t.TempDir()))
	forMac, forLinux := filepath.Join(dir, "autofixd"), filepath.Join(dir, "autofixd-linux")
	must.Do(os.WriteFile(forMac, []byte("\xcf\xfa\xed\xfe and so on"), 0o755))
	expect.Equal(t, "alone", Binary(forMac), "")
	must.Do(os.Symlink(must.Get(os.Executable()), forLinux))
	expect.Equal(t, "from an archive", Binary(forMac), forLinux)
}
