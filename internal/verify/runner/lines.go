package runner

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"autofixd/internal/job"
)

// parseLines reads the report that our own reporters write: a
// JSON object on a line for each test.
func parseLines(c call) (findings, error) {
	statuses := map[string]job.Status{
		"passed": job.StatusPassed, "failed": job.StatusFailed, "skipped": job.StatusSkipped,
		"unloaded": job.StatusUnloaded,
	}
	var found findings
	for line := range bytes.Lines(c.report) {
		var result struct {
			File, Status, Output string
			Titles               []string
			Derived              bool
		}
		if err := json.Unmarshal(line, &result); err != nil {
			return findings{}, err
		}
		status, known := statuses[result.Status]
		if !known {
			return findings{}, fmt.Errorf("%q is no status of a test", result.Status)
		}
		found.tests = append(found.tests, Test{
			Key:    Key{Unit: c.unit(result.File), Name: strings.Join(result.Titles, titleSeparator)},
			Status: status, Derived: result.Derived, Output: result.Output,
		})
	}
	return found, nil
}
