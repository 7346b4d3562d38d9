package ci

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	matrixKey = regexp.MustCompile(`matrix\.([\w-]+)`)
	// platformKey names what the same checks are repeated for, whatever the scripts do with it.
	platformKey = regexp.MustCompile(
		`(?i)^(os|arch|platform|target|toolchain|db|database|node|python|ruby|php|go|java|rust)$` +
			`|version`)
	otherSystem = regexp.MustCompile(`(?i)windows|macos`)
	versionKey  = regexp.MustCompile(`(?i)^(node|python|ruby|php|go|java|rust)$|version`)
)

// cells returns the cells of a job's matrix that differ in what they check. Of a key
// that only varies the platform, such as a toolchain's version, it takes the first value.
func cells(job *yaml.Node) []Variables {
	matrix := first(first(job, "strategy"), "matrix")
	inScripts := keysInScripts(job)
	all := []Variables{nil}
	var declared []string
	for _, dimension := range entries(matrix) {
		if dimension.key == "include" || dimension.key == "exclude" {
			continue
		}
		declared = append(declared, dimension.key)
		values := slices.DeleteFunc(slices.Clone(items(dimension.value)), func(item *yaml.Node) bool {
			return otherSystem.MatchString(scalar(item)) && len(items(dimension.value)) > 1
		})
		differs := slices.Contains(inScripts, dimension.key) && !platformKey.MatchString(dimension.key)
		// A linter often runs for one version alone.
		if !differs && (!versionKey.MatchString(dimension.key) || !inConditions(job, dimension.key)) {
			values = values[:min(len(values), 1)]
		}
		var longer []Variables
		for _, cell := range all {
			for _, item := range values {
				longer = append(longer, cell.With(fields(dimension.key, item)...))
			}
			if len(values) == 0 { // they are worked out in the pipeline
				longer = append(longer, cell.With(Variable{dimension.key, scalar(dimension.value)}))
			}
		}
		all = longer
	}
	return withIncludes(all, declared, items(first(matrix, "include")), inScripts)
}

// withIncludes adds to each cell the entries that agree with it. With no other keys, the entries are the cells.
func withIncludes(cells []Variables, declared []string, includes []*yaml.Node, inScripts []string) []Variables {
	if len(declared) == 0 && len(includes) > 0 {
		if !slices.ContainsFunc(inScripts, func(key string) bool { return !platformKey.MatchString(key) }) {
			includes = includes[:1]
		}
		cells = nil
		for _, include := range includes {
			cells = append(cells, variables(include))
		}
		return cells
	}
	for i, cell := range cells {
		for _, include := range includes {
			differs := slices.ContainsFunc(variables(include), func(each Variable) bool {
				return slices.Contains(declared, each.Name) && cell.Get(each.Name) != each.Value
			})
			if !differs {
				cells[i] = cells[i].With(variables(include)...)
			}
		}
	}
	return cells
}

// fields names a value that is a mapping by its parts, as in "config.name".
func fields(key string, item *yaml.Node) Variables {
	all := Variables{{key, scalar(item)}}
	for _, field := range variables(item) {
		all = append(all, Variable{key + "." + field.Name, field.Value})
	}
	return all
}

func inConditions(job *yaml.Node, key string) bool {
	return slices.ContainsFunc(items(first(job, "steps")), func(step *yaml.Node) bool {
		return has(step, "run") && strings.Contains(scalar(first(step, "if")), "matrix."+key)
	})
}

func keysInScripts(job *yaml.Node) (keys []string) {
	places := []string{defaultDir(job)}
	for _, input := range variables(first(job, "with")) {
		places = append(places, input.Value)
	}
	for _, step := range items(first(job, "steps")) {
		places = append(places, scalar(first(step, "run")), scalar(first(step, "working-directory")))
	}
	for _, match := range matrixKey.FindAllStringSubmatch(strings.Join(places, " "), -1) {
		keys = append(keys, match[1])
	}
	return keys
}
