package runner

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

var (
	// cargoProgram is how Cargo announces a test program, or a crate's doctests.
	cargoProgram = regexp.MustCompile(`^ +(?:Running .*/([^/ ]+?)\)|Doc-tests \S+)$`)
	cargoFailure = regexp.MustCompile(`^error: (?:doc)?test failed`)
	// rustTest starts a test's line. What the test's own child processes print can part it from rustResult.
	rustTest    = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (.*)`)
	rustResult  = regexp.MustCompile(`^(ok|FAILED|ignored)(?:, (.*))?$`)
	rustFailure = regexp.MustCompile(`^---- (.+) stdout ----$`)
	rustDoctest = regexp.MustCompile(`^(\S+) - (.*?) ?\(line \d+\)$`)
	// rustOverflow is all that is said of a test whose stack overflowed, which ends its program.
	rustOverflow = regexp.MustCompile(`^thread '(.+)' (?:\(\d+\) )?has overflowed its stack`)
	// rustThread holds an id that differs from run to run.
	rustThread = regexp.MustCompile(`(?m)^(thread '.*') \(\d+\)`)
)

var rustStatuses = map[string]job.Status{
	"ok": job.StatusPassed, "FAILED": job.StatusFailed, "failed": job.StatusFailed, "ignored": job.StatusSkipped,
}

// Compiling takes most of a run, and a selection would not shorten it.
var cargoTest = runner{name: "cargo test", parse: parseCargo, runsAll: true, title: rustFunction, command: cargoCommand}

func rustFunction(name string) string { return name[strings.LastIndex(name, ":")+1:] }

func cargoCommand(t target) string {
	command := "cargo test"
	for _, option := range []string{"--offline", "--workspace", "--all-features"} {
		if slices.Contains(strings.Fields(t.line), option) {
			command += " " + option
		}
	}
	return command + " -- --exact " + escape.ShellWord(t.name)
}

// cargoTarget is a library, a program or a file of tests.
type cargoTarget struct {
	Name   string
	Source string `json:"src_path"`
}

// parseCargo reads what `cargo test` prints, since only nightly Rust has a format for programs.
func parseCargo(c call) (findings, error) {
	var programs []*rustProgram
	crates := map[string]string{}
	for line := range strings.Lines(colours.ReplaceAllString(string(c.report), "")) {
		var built struct {
			Executable string
			Target     cargoTarget
		}
		line = strings.TrimRight(line, "\r\n")
		match := cargoProgram.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, `{"reason":`) && json.Unmarshal([]byte(line), &built) == nil:
			crates[path.Base(built.Executable)] = c.unit(built.Target.Source)
		case match != nil:
			programs = append(programs, &rustProgram{crate: crates[match[1]], outputs: map[string][]string{}})
		case len(programs) > 0:
			programs[len(programs)-1].take(line)
		}
	}
	var found findings
	for _, program := range programs {
		tests := program.results(c)
		if program.failed && !slices.ContainsFunc(tests, Test.Red) {
			found.fault += strings.Join(program.outputs[""], "\n")
		}
		found.tests = append(found.tests, tests...)
	}
	return found, nil
}

// rustProgram is what one test program printed.
type rustProgram struct {
	// crate is the file that it was compiled from.
	crate string
	tests []Test
	// finished means that it got as far as its totals.
	failed, finished bool
	// outputs has the lines of each failure by the test's name, and all others under "". section is the current one.
	outputs map[string][]string
	section string
}

func (p *rustProgram) take(line string) {
	if match := rustFailure.FindStringSubmatch(line); match != nil {
		p.section = match[1]
		return
	}
	if line == "failures:" {
		p.section = ""
	}
	p.outputs[p.section] = append(p.outputs[p.section], line)
	if p.section != "" {
		return
	}
	p.failed = p.failed || cargoFailure.MatchString(line)
	p.finished = p.finished || strings.HasPrefix(line, "test result:")
	unended := len(p.tests) > 0 && p.tests[len(p.tests)-1].Status == ""
	if match := rustOverflow.FindStringSubmatch(line); match != nil && !unended {
		p.tests = append(p.tests, Test{Key: Key{Name: match[1]}})
	}
	if match := rustTest.FindStringSubmatch(line); match != nil {
		p.tests, line, unended = append(p.tests, Test{Key: Key{Name: match[1]}}), match[2], true
	}
	if match := rustResult.FindStringSubmatch(line); match != nil && unended {
		last := &p.tests[len(p.tests)-1]
		last.Status, last.Output = rustStatuses[match[1]], match[2]
	}
}

func (p *rustProgram) results(c call) []Test {
	var tests []Test
	for _, test := range p.tests {
		lines, blamed := p.outputs[test.Name]
		switch {
		case blamed:
			test.Status, test.Output = job.StatusFailed, strings.Join(lines, "\n")
		case test.Status == "" && p.finished:
			// Its result was lost in another's output. The list of failures is not.
			test.Status = job.StatusPassed
			if slices.Contains(p.outputs[""], "    "+test.Name) {
				test.Status = job.StatusFailed
			}
		case test.Status == "":
			// It was running when the program died.
			test.Status, test.Output = job.StatusFailed, strings.Join(p.outputs[""], "\n")
		}
		test.Output = rustThread.ReplaceAllString(test.Output, "$1")
		test.Unit = rustFile(c.files, p.crate, test.Name)
		// A doctest's line moves with any change above it.
		if match := rustDoctest.FindStringSubmatch(test.Name); match != nil {
			test.Unit, test.Name = path.Join(c.dir, match[1]), strings.TrimSpace(match[2]+" (doctest)")
		}
		tests = append(tests, test)
	}
	return tests
}

// rustFile follows a test's modules from its crate's first file, as far as they are files.
func rustFile(files fs.FS, crate, name string) string {
	file, dir := crate, path.Dir(crate)
	modules := strings.Split(name, "::")
	for _, module := range modules[:len(modules)-1] {
		dir = path.Join(dir, module)
		for _, candidate := range []string{dir + ".rs", dir + "/mod.rs"} {
			if _, err := fs.Stat(files, candidate); err == nil {
				file = candidate
			}
		}
	}
	return cmp.Or(file, ".")
}
