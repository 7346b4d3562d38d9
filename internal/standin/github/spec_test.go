package github

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"autofixd/internal/testenv"
)

type schema struct {
	Ref        string `json:"$ref"`
	Properties map[string]schema
	Items      *schema
	OneOf      []schema
	AnyOf      []schema
	AllOf      []schema
}

type schemas map[string]schema

func (all schemas) properties(s schema) map[string]schema {
	if s.Ref != "" {
		return all.properties(all[strings.TrimPrefix(s.Ref, "#/components/schemas/")])
	}
	if s.Items != nil {
		return all.properties(*s.Items)
	}
	found := map[string]schema{}
	maps.Copy(found, s.Properties)
	for _, part := range append(append(s.OneOf, s.AnyOf...), s.AllOf...) {
		maps.Copy(found, all.properties(part))
	}
	return found
}

func (all schemas) check(t *testing.T, path string, ours reflect.Type, theirs schema) {
	for ours.Kind() == reflect.Pointer || ours.Kind() == reflect.Slice {
		ours = ours.Elem()
	}
	if ours.Kind() != reflect.Struct || ours == reflect.TypeFor[time.Time]() {
		return
	}
	for _, field := range reflect.VisibleFields(ours) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property, known := all.properties(theirs)[name]; known {
			all.check(t, path+"."+name, field.Type, property)
		} else if !field.Anonymous && field.IsExported() {
			t.Errorf("GitHub has no %s.%s", path, name)
		}
	}
}

func TestEveryFieldIsInGitHubsDescriptionOfItsAPI(t *testing.T) {
	data, err := os.ReadFile(testenv.Payloads(t, "forges", "github.openapi.json"))
	var description struct{ Components struct{ Schemas schemas } }
	if err != nil || json.Unmarshal(data, &description) != nil {
		t.Fatal("cannot read the description:", err)
	}
	all := description.Components.Schemas
	for name, ours := range map[string]reflect.Type{
		"full-repository": reflect.TypeFor[repositoryJSON](), "private-user": reflect.TypeFor[userJSON](),
		"issue": reflect.TypeFor[listedJSON](), "issue-comment": reflect.TypeFor[commentJSON](),
		"pull-request": reflect.TypeFor[pullJSON](), "pull-request-simple": reflect.TypeFor[postJSON](),
		"pull-request-review": reflect.TypeFor[reviewJSON](), "pull-request-review-comment": reflect.TypeFor[lineCommentJSON](),
		"simple-commit-status": reflect.TypeFor[statusJSON](), "check-run": reflect.TypeFor[struct {
			progressJSON
			appCheckJSON
		}](),
		"repository-collaborator-permission": reflect.TypeFor[permissionJSON](), "validation-error": reflect.TypeFor[refusalJSON](),
	} {
		all.check(t, name, ours, all[name])
	}
}
