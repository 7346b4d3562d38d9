package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/must"
)

// surface is all that users and their scripts can rely on, a line for each thing.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

// surfaceOf tries a binary, and reads in its checkout what no run can show whole.
func surfaceOf(t *testing.T, binary, checkout string) []string {
	s := surface{}
	w := newWorld(t)
	w.binary, w.apart = binary, true
	s.addCommands(w)
	s.addResults(w)
	s.addRoutes(w)
	newcomer := newcomer(t, w.gitlabURL+"/"+shopPath+".git", map[string]string{"go.mod": "module shop\n"})
	newcomer.binary = binary
	s.addResult(newcomer, "a first config", "init", "--json")

	var schema jsonSchema
	must.Do(json.Unmarshal([]byte(readFile(filepath.Join(checkout, "autofixd.schema.json"))), &schema))
	s.addKeys("", schema, schema.Definitions)
	s.addWords(checkout)
	return slices.Sorted(maps.Keys(s))
}

func (s surface) addCommands(w *world) {
	_, list, _ := strings.Cut(w.exec("--help").wantCode(exitOK).stdout, "Available Commands:")
	list, _, _ = strings.Cut(list, "\nFlags:")
	flag := regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S)?`)
	for _, command := range regexp.MustCompile(`(?m)^  (\w+)`).FindAllStringSubmatch(list, -1) {
		s.add("command %s", command[1])
		for _, match := range flag.FindAllStringSubmatch(w.exec(command[1], "--help").wantCode(exitOK).stdout, -1) {
			for name := range strings.FieldsSeq(match[1] + " " + match[2]) {
				s.add("flag %s %s (takes a value: %t)", command[1], name, match[3] != "")
			}
		}
	}
}

// addResults has a Draft opened and revised, so that no list is empty.
func (s surface) addResults(w *world) {
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: rounds(writeFix("total"))})
	w.configure("limits: {repairs: 0}", "")
	s.addResult(w, "a draft", "run", "--json")
	w.ask("Please add a test.")
	w.setScript(script{fix: revising(writeTest("total"), "[1] I added one.")})
	s.addResult(w, "a revision", "run", "--json")
	for _, command := range []string{"stats", "errors", "doctor", "version", "show 1"} {
		s.addResult(w, "all is well", append(strings.Fields(command), "--json")...)
	}
	s.addResult(w, "no scheduler", "health")
	s.addResult(w, "an unknown flag", "run", "--nothing")
	s.addResult(w, "no config", "run", "--config", "nothing.yaml")
	w.configure("", "agent: opencode")
	s.addResult(w, "an outside agent", "status", "--json")
}

func (s surface) addResult(w *world, when string, args ...string) {
	result := w.exec(args...)
	s.add("exit code of %s with %s: %d", args[0], when, result.code)
	if slices.Contains(args, "--json") {
		s.addFields("json "+args[0]+" ", decode[any](result))
	}
}

func (s surface) addFields(path string, value any) {
	switch typed := value.(type) {
	case map[string]any:
		for name, inner := range typed {
			s.addFields(path+"."+name, inner)
		}
	case []any:
		for _, item := range typed {
			s.addFields(path+"[]", item)
		}
	case nil:
	default:
		s.add("%s (%T)", path, value)
	}
}

func (s surface) addRoutes(w *world) {
	const token = "test-token-for-the-web-page"
	w.configure(middayZone()+"\nweb: {listen: 0}", "")
	w.env = append(w.env, "AUTOFIXD_WEB_TOKEN="+token)
	triage, asked := hanging()
	w.setScript(script{triage: triage, fix: always(model.Hang())})
	daemon, address := w.servePage()
	try := func(method, path, body string) {
		request := must.Get(http.NewRequest(method, address+path, strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must.Do(err)
		defer response.Body.Close()
		kind, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
		s.add("route %s /%s: %d %s", method, path, response.StatusCode, kind)
		if kind == "application/json" {
			var value any
			must.Do(json.Unmarshal(must.Get(io.ReadAll(response.Body)), &value))
			s.addFields(fmt.Sprintf("json %s /%s ", method, path), value)
		}
	}
	for _, path := range []string{
		"", "page/icon.svg", "api/site", "api/home", "api/stats", "api/errors",
		"api/runs/1", "api/runs/1/events", "api/runs/1/patch?project=shop&task=SHOP-1",
	} {
		try(http.MethodGet, path, "")
	}
	s.addResult(w, "a scheduler", "health", "--json")
	try(http.MethodPost, "api/runs", `{"project":"shop","issue":"SHOP-1","force":true}`)
	<-asked
	s.addResult(w, "another run going", "run")
	try(http.MethodPost, "api/runs/3/decisions", `{"question":1,"decision":"approved"}`)
	try(http.MethodPost, "api/runs/3/stop", "{}")
	s.add("exit code of serve with SIGTERM: %d", daemon.signal(syscall.SIGTERM).code)
}

type jsonSchema struct {
	Ref                     string `json:"$ref"`
	Enum                    []string
	AnyOf                   []jsonSchema
	Properties, Definitions map[string]jsonSchema
}

// addKeys can trust the schema, which a test of the config holds against the keys that it reads.
func (s surface) addKeys(path string, schema jsonSchema, definitions map[string]jsonSchema) {
	if name, ok := strings.CutPrefix(schema.Ref, "#/definitions/"); ok {
		schema = definitions[name]
	}
	for _, choice := range schema.Enum {
		s.add("key %s: %s", path, choice)
	}
	for _, form := range schema.AnyOf {
		s.addKeys(path, form, definitions)
	}
	for name, inner := range schema.Properties {
		name = strings.TrimPrefix(path+"."+name, ".")
		s.add("key %s", name)
		s.addKeys(name, inner, definitions)
	}
}

// addWords has the reason codes and outcomes that the product declares, and the variables
// that both it and the manual name.
func (s surface) addWords(checkout string) {
	var product, manual strings.Builder
	comment := regexp.MustCompile(`(?m)^\s*//.*`)
	notProduct := []string{".git", "bench", "deploy", "standin", "testdata", "testenv"}
	must.Do(filepath.WalkDir(checkout, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(notProduct, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			product.WriteString(comment.ReplaceAllString(readFile(path), ""))
		case strings.HasSuffix(path, ".md"):
			manual.WriteString(readFile(path))
		}
		return nil
	}))
	for what, kind := range map[string]string{"reason": "ReasonCode", "outcome": "Outcome"} {
		for _, match := range regexp.MustCompile(` `+kind+` = "(\w+)"`).FindAllStringSubmatch(product.String(), -1) {
			s.add("%s %s", what, match[1])
		}
	}
	named := map[string]bool{}
	outsideName := func(r rune) bool { return r != '_' && !unicode.IsUpper(r) }
	for word := range strings.FieldsFuncSeq(product.String(), outsideName) {
		named[word] = true
	}
	for _, name := range regexp.MustCompile("`([A-Z]+_[A-Z_]+)\\b").FindAllStringSubmatch(manual.String(), -1) {
		if named[name[1]] {
			s.add("variable %s", name[1])
		}
	}
}
