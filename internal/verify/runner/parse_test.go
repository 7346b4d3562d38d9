package runner

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
)

// writers put tests of the file or package "cart" into each format that is read.
var writers = map[string]func(tests []Test) string{
	junitXML: func(tests []Test) string {
		ends := map[job.Status]string{job.StatusFailed: "<failure>wrong</failure>", job.StatusSkipped: "<skipped/>"}
		var cases strings.Builder
		for _, test := range tests {
			cases.WriteString(`<testcase classname="cart" name="`)
			_ = xml.EscapeText(&cases, []byte(test.Name))
			cases.WriteString(`">` + ends[test.Status] + "</testcase>")
		}
		return `<?xml version="1.0" encoding="UTF-8"?><testsuites><testsuite>` + cases.String() + "</testsuite></testsuites>"
	},
	jest.name: func(tests []Test) string {
		var results []string
		for _, test := range tests {
			results = append(results, fmt.Sprintf(`{"title":%s,"status":%q}`, quoted(test.Name), words[test.Status]))
		}
		return `{"testResults":[{"name":"/repo/cart","assertionResults":[` + strings.Join(results, ",") + "]}]}"
	},
	pytest.name: func(tests []Test) (report string) {
		for _, test := range tests {
			report += fmt.Sprintf(`{"file":"/repo/cart","titles":[%s],"status":%q}`+"\n", quoted(test.Name), words[test.Status])
		}
		return report
	},
	goTest.name: func(tests []Test) (report string) {
		for _, test := range tests {
			for _, action := range []string{"run", words[test.Status][:4]} {
				report += fmt.Sprintf(`{"Package":"shop/cart","Test":%s,"Action":%q}`+"\nnot JSON\n", quoted(test.Name), action)
			}
		}
		return report
	},
}

var words = map[job.Status]string{job.StatusPassed: "passed", job.StatusFailed: "failed", job.StatusSkipped: "skipped"}

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text)
	return encoded
}

func read(runner, report string) ([]Test, error) {
	if runner == junitXML {
		return parseJUnit([]byte(report), func(file string) string { return file })
	}
	found, err := runnerNamed(runner).parse(call{root: "/repo", modules: "shop /repo", report: []byte(report)})
	return found.tests, err
}

func randomTests(seed uint64) []Test {
	random := rand.New(rand.NewPCG(seed, 0))
	pieces := []string{"same", " ", "<a>", "&", `"`, `\`, "é", "日本", "\n", "]]>", "%s"}
	statuses := []job.Status{job.StatusPassed, job.StatusFailed, job.StatusSkipped}
	tests := make([]Test, 1+random.IntN(8))
	for i := range tests {
		tests[i] = Test{Key: Key{Unit: "cart"}, Status: statuses[random.IntN(len(statuses))]}
		for range 1 + random.IntN(3) {
			tests[i].Name += pieces[random.IntN(len(pieces))]
		}
	}
	return tests
}

func sameResult(a, b Test) bool { return a.Key == b.Key && a.Status == b.Status }

func TestReportsAreReadAsWritten(t *testing.T) {
	for runner, write := range writers {
		for seed := range uint64(200) {
			want := randomTests(seed)
			if got, err := read(runner, write(want)); err != nil || !slices.EqualFunc(got, want, sameResult) {
				t.Fatalf("%s, seed %d: %v\n got %+v\nwant %+v", runner, seed, err, got, want)
			}
		}
	}
}

func TestAReportCutShortInventsNoResult(t *testing.T) {
	for runner, write := range writers {
		for seed := range uint64(10) {
			want := randomTests(seed)
			report := write(want)
			for end := range len(report) {
				if got, _ := read(runner, report[:end]); !slices.EqualFunc(got, want[:min(len(got), len(want))], sameResult) {
					t.Fatalf("%s, seed %d, cut at %d:\n got %+v\nwant a start of %+v", runner, seed, end, got, want)
				}
			}
		}
	}
}

func FuzzAnyReportGivesKnownResultsOrAnError(f *testing.F) {
	for _, write := range writers {
		f.Add(write(randomTests(1)))
	}
	f.Add(`<?xml version="1.0" encoding="ISO-8859-1"?><testcase name="` + "\xe9\x1b[31m" + `"><error message="collection failure"/></testcase>`)
	f.Add(`{"testResults":[{"name":"a","status":"failed","message":"Test suite failed to run"}]}`)
	f.Add(`{"ImportPath":"p","Output":"x"}` + "\n" + `{"Package":"p","Action":"fail","FailedBuild":"p"}`)
	f.Add(`{"Package":"p","Test":"TestA/b/","Action":"run"}` + "\n" + `{"Package":"p","Action":"fail"}`)
	f.Add(`{"status":"maybe"}`)
	f.Fuzz(func(t *testing.T, report string) {
		for runner := range writers {
			tests, err := read(runner, report)
			for _, test := range tests {
				if err != nil || words[test.Status] == "" && test.Status != job.StatusUnloaded {
					t.Fatalf("%s: %+v, with the error %v", runner, test, err)
				}
				test.Runner = runner
				if title := test.Title(); !strings.Contains(test.Name, title) {
					t.Fatalf("%s: %q has the title %q", runner, test.Name, title)
				}
			}
		}
	})
}
