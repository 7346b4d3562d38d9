package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

const shippedSchema = "autofixd.schema.json"

var updateSchema = flag.Bool("update", false, "write "+shippedSchema+" anew")

func TestShippedSchemaIsCurrent(t *testing.T) {
	if *updateSchema {
		if err := os.WriteFile("../../"+shippedSchema, Schema(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if repositoryFile(t, shippedSchema) != string(Schema()) {
		t.Errorf("%s is behind the keys. Run: go test ./internal/config -run ShippedSchema -update", shippedSchema)
	}
}

func validateBySchema(t *testing.T, text string) error {
	t.Helper()
	var schema, written any
	compiler := jsonschema.NewCompiler()
	for _, err := range []error{json.Unmarshal(Schema(), &schema), compiler.AddResource(shippedSchema, schema), yaml.Unmarshal([]byte(text), &written)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	encoded, _ := json.Marshal(written)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	if err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile(shippedSchema).Validate(value)
}

func TestSchemaTakesTheExamples(t *testing.T) {
	example := repositoryFile(t, "autofixd.example.yaml")
	examples := []string{minimal, example, strings.ReplaceAll(example, "\n    # ", "\n    ")}
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(repositoryFile(t, "docs/config.md"), -1) {
		examples = append(examples, block[1])
	}
	for _, text := range examples {
		if err := validateBySchema(t, text); err != nil {
			t.Errorf("%v in:\n%s", err, text)
		}
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	for _, text := range []string{
		"shedule: x", "limits: {turns: 0}", "limits: {fix_timeout: 10}", "sandbox: {mode: off}", "model: {fix: {title: x}}",
		"projects: [{name: shop, repo: x}]", "projects: [{name: shop, repo: x, sentry: {org: a, project: b}, tests: x}]",
	} {
		if validateBySchema(t, text) == nil {
			t.Errorf("the schema takes %s", text)
		}
	}
}
