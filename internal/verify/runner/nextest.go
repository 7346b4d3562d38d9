package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"autofixd/internal/job"
)

// nextestName is package::target$test, with the number of the try after a retry.
var nextestName = regexp.MustCompile(`^(.*?)\$(.*?)(?:#\d+)?$`)

var nextest = runner{name: "nextest", parse: parseNextest, runsAll: true, title: rustFunction, command: cargoCommand}

// parseNextest reads its libtest-json events. Its JUnit XML leaves out the ignored tests.
func parseNextest(c call) (findings, error) {
	crates := cargoCrates(c)
	var found findings
	places := map[[2]string]int{}
	for line := range bytes.Lines(c.report) {
		var event struct{ Type, Event, Name, Stdout, Reason string }
		if json.Unmarshal(line, &event) != nil || event.Type != "test" {
			continue
		}
		match := nextestName.FindStringSubmatch(event.Name)
		if match == nil {
			continue
		}
		program, name := match[1], match[2]
		place, seen := places[[2]string{program, name}]
		if !seen {
			place = len(found.tests)
			places[[2]string{program, name}] = place
			// An ignored test is always said to start, but not always to end.
			key := Key{Unit: rustFile(c.files, cmp.Or(crates[program], program), name), Name: name}
			found.tests = append(found.tests, Test{Key: key, Status: job.StatusSkipped})
		}
		if status, ended := rustStatuses[event.Event]; ended {
			output := strings.TrimSpace(event.Stdout + "\n" + event.Reason)
			found.tests[place].Status, found.tests[place].Output = status, rustThread.ReplaceAllString(output, "$1")
		}
	}
	return found, nil
}

// cargoCrates reads `cargo metadata` for the first file of each package::target.
func cargoCrates(c call) map[string]string {
	var metadata struct {
		Packages []struct {
			Name    string
			Targets []cargoTarget
		}
	}
	_ = json.Unmarshal([]byte(c.modules), &metadata) // Without it, a test is known by its target's name.
	crates := map[string]string{}
	for _, pkg := range metadata.Packages {
		for _, target := range pkg.Targets {
			name := pkg.Name + "::" + target.Name
			crates[name] = cmp.Or(crates[name], c.unit(target.Source))
		}
	}
	return crates
}
