package frames

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// buildSetting says that the files under one of roots are built, one for one, into the folder out.
type buildSetting struct {
	roots []string
	out   string
}

// readBuildSettings reads each tsconfig, and the commands in each package.json.
func (m *Mapper) readBuildSettings() []buildSetting {
	var builds []buildSetting
	for _, file := range m.manifests("tsconfig*.json") {
		dir := path.Dir(file)
		if config := m.readTSConfig(file, dir, map[string]bool{}); config.out != "" {
			roots := []string{config.root}
			if config.root == "" {
				// The root is then the folder that all the inputs share.
				roots = append(config.included, path.Join(dir, "src"), dir)
			}
			builds = append(builds, buildSetting{roots, config.out})
		}
	}
	for _, file := range m.manifests("package.json") {
		builds = append(builds, buildsInScripts(path.Dir(file), m.read(file))...)
	}
	return builds
}

// tsConfig has folders that start at the repository's root.
type tsConfig struct {
	root, out string
	included  []string
}

// readTSConfig reads a config with all that it extends. configDir is the folder of the one that tsc is given.
func (m *Mapper) readTSConfig(file, configDir string, seen map[string]bool) (config tsConfig) {
	var content struct {
		Extends         json.RawMessage
		Include         []string
		CompilerOptions struct{ RootDir, OutDir string }
	}
	plain, err := hujson.Standardize(bytes.Clone(bytes.TrimPrefix(m.read(file), []byte("\uFEFF"))))
	if seen[file] || err != nil || json.Unmarshal(plain, &content) != nil {
		return config
	}
	seen[file] = true
	folder := func(name string) string {
		if rest, found := strings.CutPrefix(name, "${configDir}"); found {
			return path.Join(configDir, rest)
		}
		if name == "" {
			return ""
		}
		return path.Join(path.Dir(file), name)
	}
	config = tsConfig{root: folder(content.CompilerOptions.RootDir), out: folder(content.CompilerOptions.OutDir)}
	for _, pattern := range content.Include {
		fixed, _, _ := strings.Cut(pattern, "*")
		config.included = append(config.included, folder(cmp.Or(fixed, ".")))
	}
	for _, name := range slices.Backward(oneOrMany(content.Extends)) {
		base := m.readTSConfig(m.extended(path.Dir(file), name), configDir, seen)
		config.root, config.out = cmp.Or(config.root, base.root), cmp.Or(config.out, base.out)
		if config.included == nil {
			config.included = base.included
		}
	}
	return config
}

func oneOrMany(value json.RawMessage) (names []string) {
	var one string
	if json.Unmarshal(value, &one) == nil {
		return []string{one}
	}
	_ = json.Unmarshal(value, &names) // anything else names none
	return names
}

// extended finds a config by its path, or in one of the repository's packages.
func (m *Mapper) extended(dir, name string) string {
	file := path.Join(dir, name)
	if !strings.HasPrefix(name, ".") {
		// The last segment only gives a bare package's name something to hold.
		folder, inside := m.ownPackage(parsePath(path.Join("node_modules", name, "_")))
		if inside == "" {
			return ""
		}
		file = path.Join(folder, path.Dir(inside))
	}
	for _, candidate := range []string{file, file + ".json", path.Join(file, "tsconfig.json")} {
		if m.tracked[candidate] {
			return candidate
		}
	}
	return ""
}

// compileCommand matches "babel src -d lib", "tsc --outDir server" and the like.
var compileCommand = regexp.MustCompile(
	`\b(?:babel|swc|sucrase|tsc|tsup|esbuild) +(\w[\w./-]*|\./[\w./-]+)?[^&|;]*?(?:-d|--out-?[dD]ir)[ =]([\w./-]+)`)

func buildsInScripts(dir string, manifest []byte) []buildSetting {
	var content struct{ Scripts map[string]string }
	_ = json.Unmarshal(manifest, &content) // a broken one builds nothing
	var builds []buildSetting
	for _, script := range slices.Sorted(maps.Values(content.Scripts)) {
		for _, found := range compileCommand.FindAllStringSubmatch(script, -1) {
			builds = append(builds, buildSetting{
				roots: []string{path.Join(dir, found[1]), path.Join(dir, "src")}, out: path.Join(dir, found[2]),
			})
		}
	}
	return builds
}
