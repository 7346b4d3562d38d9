package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// The project's code is shell, whose tests take a few milliseconds.
const runTests = `status=0
echo '<testsuite>' > report.xml
for test in tests/*_test.sh; do
  if output=$(sh "$test" 2>&1); then
    echo "ok $test"
    echo "<testcase name='$test' file='$test'/>" >> report.xml
  else
    status=1
    echo "FAIL $test: $output"
    echo "<testcase name='$test' file='$test'><failure>$output</failure></testcase>" >> report.xml
  fi
done
echo '</testsuite>' >> report.xml
exit $status
`

// bugsPerFile keeps the file that a fixer reads at one size, however many errors there are.
const bugsPerFile = 100

func bugPath(n int) string { return fmt.Sprintf("lib/totals%d.sh", n/bugsPerFile) }

func bugLine(n int) string { return fmt.Sprintf("total%d() { echo wrong; }", n) }

func projectFiles(sources, bugs int) map[string]string {
	files := sourceFiles(sources)
	files["run-tests.sh"] = runTests
	files["tests/load_test.sh"] = ". " + bugPath(0) + "\n"
	for n := range bugs {
		files[bugPath(n)] += bugLine(n) + "\n"
	}
	return files
}

func bugEvent(n int) json.RawMessage {
	return fmt.Appendf(nil,
		`{"event_id":"%032x","platform":"other","level":"error","exception":{"values":[{"type":"WrongAnswer",
		"value":"total%[1]d is wrong","stacktrace":{"frames":[{"filename":"/srv/app/%s","function":"total%[1]d","lineno":%[3]d,"in_app":true,"context_line":%q}]}}]}}`,
		n, bugPath(n), n%bugsPerFile+1, bugLine(n))
}

func bugTest(n int) (path, content string) {
	return fmt.Sprintf("tests/total%d_test.sh", n),
		fmt.Sprintf(". %s\n[ \"$(total%d)\" = right ] || { echo 'WrongAnswer: total%[2]d is wrong'; exit 1; }\n",
			bugPath(n), n)
}

func fixedLine(n int) string { return strings.Replace(bugLine(n), "wrong", "right", 1) }
