package config

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func repositoryFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// collect files each key under the name that the manual gives it, with its default.
func collect(keys map[string]reflect.Value, name string, value reflect.Value) {
	kind := value.Type()
	if kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice {
		kind = kind.Elem()
	}
	switch {
	case name == "projects":
	case kind == reflect.TypeFor[modelKeys]() && name != "ROLE":
		keys[name] = value.FieldByName("Name")
		collect(keys, "ROLE", reflect.Zero(kind))
	case kind.Kind() == reflect.Struct && kind.Field(0).Tag.Get("key") != "":
		if kind != value.Type() {
			value = reflect.Zero(kind)
		}
		for i, key := range keysOf(kind) {
			collect(keys, strings.TrimPrefix(name+"."+key, "."), value.Field(i))
		}
	default:
		keys[name] = value
	}
}

func TestManualHasEveryKeyAndDefault(t *testing.T) {
	keys := map[string]reflect.Value{}
	collect(keys, "", reflect.ValueOf(defaultFile()))
	collect(keys, "", reflect.ValueOf(defaultProject(defaultFile())))
	var documented []string
	row := regexp.MustCompile("(?m)^\\| `((?:ROLE)?[a-z_.]+)` \\|(?: `(.*?)`)? \\|")
	for _, match := range row.FindAllStringSubmatch(repositoryFile(t, "docs/config.md"), -1) {
		documented = append(documented, match[1])
		want, known := keys[match[1]]
		if !known {
			continue
		}
		got := reflect.New(want.Type()).Elem()
		err := decode(place{node: &yaml.Node{Kind: yaml.ScalarNode, Value: match[2]}}, got)
		if err != nil || !reflect.DeepEqual(got.Interface(), want.Interface()) {
			t.Errorf("the manual gives %s the default %q, the code %v (%v)", match[1], match[2], want, err)
		}
	}
	slices.Sort(documented)
	equal(t, documented, slices.Sorted(maps.Keys(keys)))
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
