package config

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func repositoryFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// collect files each key's default under the name that the manual gives the key.
func collect(defaults map[string]string, prefix string, block reflect.Type) {
	for _, key := range keysOf(block) {
		name, inner := prefix+key.name, key.field.Type
		if inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		switch {
		case name == "projects":
			collect(defaults, "", inner)
		case inner == reflect.TypeFor[Model]():
			defaults[name] = key.fallback
			collect(defaults, "ROLE.", inner)
		case inner.Kind() == reflect.Struct && len(keysOf(inner)) > 0:
			collect(defaults, name+".", inner)
		default:
			defaults[name] = key.fallback
		}
	}
}

func TestManualHasEveryKeyAndDefault(t *testing.T) {
	defaults := map[string]string{}
	collect(defaults, "", reflect.TypeFor[Config]())
	var documented []string
	row := regexp.MustCompile("(?m)^\\| `((?:ROLE)?[a-z_.]+)` \\|(?: `(.*?)`)? \\|")
	for _, match := range row.FindAllStringSubmatch(repositoryFile(t, "docs/config.md"), -1) {
		name, given := match[1], match[2]
		documented = append(documented, name)
		if given != defaults[name] {
			t.Errorf("the manual gives %s the default %q, the code %q", name, given, defaults[name])
		}
	}
	slices.Sort(documented)
	equal(t, documented, slices.Sorted(maps.Keys(defaults)))
}

func TestManualHasEverySecret(t *testing.T) {
	for _, variable := range standardSecrets() {
		if !strings.Contains(repositoryFile(t, "docs/config.md"), "`"+variable+"`") {
			t.Errorf("the manual lacks %s", variable)
		}
	}
}

func TestManualsExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(repositoryFile(t, "docs/config.md"), -1)
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	for _, example := range examples {
		if !strings.Contains(example[1], "projects:") {
			example[1] += minimal
		}
		load(t, example[1])
	}
}

func TestExampleFilesLoadAndShowTheDefaults(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, ".env", repositoryFile(t, ".env.example"))
	text := repositoryFile(t, "autofixd.example.yaml")
	example, defaults := loadIn(t, dir, text), loadIn(t, dir, minimal)
	equal(t, len(example.Secrets()), 0)
	equal(t, example.Projects[0].Models, defaults.Projects[0].Models)
	for _, config := range []*Config{example, defaults} {
		config.Projects, config.variables = nil, variables{}
	}
	equal(t, example, defaults)
	equal(t, len(load(t, strings.ReplaceAll(text, "\n    # ", "\n    ")).Projects[0].Services), 1)
}
