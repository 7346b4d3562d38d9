package runner

import (
	"encoding/json"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

var jest = runner{
	name: "Jest", parse: parseJest,
	command: func(t target) string { return "npx jest --runTestsByPath " + escape.ShellWord(t.file) },
}

var vitest = runner{
	name: "Vitest", parse: parseJest,
	command: func(t target) string { return "npx vitest run " + escape.ShellWord(t.file) },
}

// parseJest reads the JSON report of Jest, whose shape Vitest shares.
func parseJest(c call) (findings, error) {
	if len(c.report) == 0 {
		return findings{}, nil
	}
	var report struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				Title, Status                   string
				AncestorTitles, FailureMessages []string
			}
		}
	}
	if err := json.Unmarshal(c.report, &report); err != nil {
		return findings{}, err
	}
	var found findings
	for _, file := range report.TestResults {
		unit, first := c.unit(file.Name), len(found.tests)
		for _, result := range file.AssertionResults {
			status := job.StatusSkipped
			switch result.Status {
			case "passed":
				status = job.StatusPassed
			case "failed":
				status = job.StatusFailed
			}
			found.tests = append(found.tests, Test{
				Key: Key{
					Unit: unit, Name: strings.Join(append(result.AncestorTitles, result.Title), titleSeparator),
				},
				Status: status, Output: strings.Join(result.FailureMessages, "\n"),
			})
		}
		if file.Status == "failed" && !slices.ContainsFunc(found.tests[first:], Test.Red) {
			found.tests = append(found.tests, Test{
				Key: Key{Unit: unit}, Status: job.StatusUnloaded, Output: file.Message,
			})
		}
	}
	return found, nil
}
