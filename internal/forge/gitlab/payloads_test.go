package gitlab

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/testenv"
)

// swagger is the part of GitLab's published API description that is checked.
type swagger struct {
	Paths       map[string]map[string]operation
	Definitions map[string]schema
}

type operation struct {
	Parameters []struct {
		Name, In string
		Enum     []any
		Schema   schema
	}
	Responses map[string]struct{ Schema schema }
}

type schema struct {
	Ref        string `json:"$ref"`
	Type       string
	Items      *schema
	Properties map[string]schema
	Required   []string
}

func (s swagger) resolve(of schema) schema {
	if of.Items != nil {
		of = *of.Items
	}
	if name, ok := strings.CutPrefix(of.Ref, "#/definitions/"); ok {
		return s.Definitions[name]
	}
	return of
}

func (s swagger) find(r *http.Request) (string, operation) {
	for path, methods := range s.Paths {
		pattern := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, `[^/]+`)
		if found, ok := methods[strings.ToLower(r.Method)]; ok && regexp.MustCompile("^"+pattern+"$").MatchString(r.URL.EscapedPath()) {
			return r.Method + " " + path, found
		}
	}
	return "", operation{}
}

func (s swagger) checkRequest(t *testing.T, name string, op operation, r *http.Request, body []byte) {
	query := r.URL.Query()
	for _, parameter := range op.Parameters {
		if parameter.In == "query" && query.Has(parameter.Name) {
			if value := query.Get(parameter.Name); parameter.Enum != nil && !slices.Contains(parameter.Enum, any(value)) {
				t.Errorf("%s: %s cannot be %q", name, parameter.Name, value)
			}
			query.Del(parameter.Name)
		}
		if parameter.In == "body" {
			form := s.resolve(parameter.Schema)
			sent := s.checkFields(t, name, form, body)
			if slices.ContainsFunc(form.Required, func(field string) bool { return !slices.Contains(sent, field) }) {
				t.Errorf("%s sends %v and needs %v", name, sent, form.Required)
			}
		}
	}
	if len(query) > 0 {
		t.Errorf("%s has no parameters %v", name, query)
	}
}

// checkFields checks the names in an object, or in each of a list, and returns them.
func (s swagger) checkFields(t *testing.T, name string, of schema, data []byte) (fields []string) {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var objects []map[string]json.RawMessage
	if err := json.Unmarshal(data, &objects); err != nil {
		t.Errorf("%s: %v", name, err)
	}
	for _, object := range objects {
		for field, value := range object {
			fields = append(fields, field)
			property, known := of.Properties[field]
			if !known {
				t.Errorf("%s has no field %s", name, field)
			} else if inner := s.resolve(property); inner.Properties != nil {
				s.checkFields(t, name+" "+field, inner, value)
			}
		}
	}
	return fields
}

// The description has no users and no notes; the client library shapes those.
func TestRequestsAndTheStandInsRepliesFollowThePublishedAPI(t *testing.T) {
	data, err := os.ReadFile(testenv.Payloads(t, "forges", "gitlab.swagger.json"))
	b := newBench(t)
	var spec swagger
	b.must(err)
	b.must(json.Unmarshal(data, &spec))
	var (
		mu      sync.Mutex
		checked = map[string]bool{}
	)
	b.serve(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		reply := httptest.NewRecorder()
		b.ServeHTTP(reply, r)
		if name, op := spec.find(r); name != "" {
			checked[name] = true
			spec.checkRequest(t, name, op, r, body)
			if response, ok := op.Responses[reply.Result().Status[:3]]; ok {
				spec.checkFields(t, "the reply to "+name, spec.resolve(response.Schema), reply.Body.Bytes())
			} else {
				t.Errorf("%s never answers %d", name, reply.Code)
			}
		} else if r.URL.Path != "/api/v4/user" {
			t.Errorf("no such operation: %s %s", r.Method, r.URL)
		}
		maps.Copy(w.Header(), reply.Header())
		answer(reply.Code, reply.Body.String())(w, r)
	})
	for range pageSize + 1 {
		b.must(b.OpenIssue(shop, developer, "Fills a page", "", forge.Label))
	}
	b.must(b.openIssue())
	b.must(b.openRequest())
	b.must(b.Assign(shop, 1, []string{"reviewer"}, []string{"assignee"}))
	wantCounts(t, b.listOwn(), 1, 1)
	if len(checked) != 7 {
		t.Errorf("checked only %v", checked)
	}
}
