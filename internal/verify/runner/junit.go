package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/htmlindex"

	"autofixd/internal/job"
)

// junitXML stands for the runner of the reports that a project names itself.
const junitXML = "JUnit XML"

var globSyntax = regexp.MustCompile(`[*?[\]{}\\]`)

// runForJUnit runs the command as it is and reads the reports that this run
// wrote. One that was committed, or left by an earlier step, does not count.
func (s Suite) runForJUnit(ctx context.Context, workspace job.Workspace) (Results, error) {
	root, err := os.OpenRoot(workspace.Dir)
	if err != nil {
		return Results{}, err
	}
	defer root.Close()
	stale, _ := s.findJUnit(root)
	output, err := workspace.Shell.Run(ctx, s.Command)
	if err != nil {
		return Results{}, err
	}
	report := newReport(output)
	written, err := s.findJUnit(root)
	report.unreadable(err)
	files := &reader{root, maxReportBytes}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if before, existed := stale[name]; !existed || !before.Equal(written[name]) {
			_, err := report.readJUnit(files, junitXML, name, s.Command.Dir, workspace.Dir)
			report.unreadable(err)
		}
	}
	report.explainExit(report.Tests)
	return report, nil
}

// findJUnit returns when each file that matches a glob was last written.
func (s Suite) findJUnit(root *os.Root) (map[string]time.Time, error) {
	found := map[string]time.Time{}
	var failed error
	for _, glob := range s.JUnit {
		glob = path.Join(globSyntax.ReplaceAllString(s.Command.Dir, `\$0`), glob)
		failed = errors.Join(failed, doublestar.GlobWalk(root.FS(), glob, func(name string, _ fs.DirEntry) error {
			info, err := root.Lstat(name)
			if err == nil {
				found[name] = info.ModTime()
			}
			return err
		}, doublestar.WithNoFollow(), doublestar.WithFilesOnly()))
	}
	return found, failed
}

// readJUnit adds the tests of one file, and reports whether there was one.
func (r *Results) readJUnit(files *reader, runner, name, dir, root string) (bool, error) {
	content, err := files.read(name)
	if len(content) == 0 {
		return false, err
	}
	tests, err := parseJUnit(content, func(file string) string {
		if filepath.IsAbs(file) {
			return call{root: root}.unit(file)
		}
		return path.Join(dir, file)
	})
	if err != nil {
		return true, fmt.Errorf("%s: %w", path.Base(name), err)
	}
	r.add(runner, path.Clean(dir), tests)
	return true, nil
}

type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	File     string       `xml:"file,attr"`
	Failures []junitCause `xml:"failure"`
	Errors   []junitCause `xml:"error"`
	Skipped  []junitCause `xml:"skipped"`
}

type junitCause struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// parseJUnit takes every testcase element, however its producer nests them.
func parseJUnit(content []byte, unit func(file string) string) ([]Test, error) {
	// Producers copy a test's colour codes into the file, where XML forbids them.
	decoder := xml.NewDecoder(bytes.NewReader(colours.ReplaceAll(content, nil)))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	var tests []Test
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tests, nil
		}
		if err != nil {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var element junitCase
			if err := decoder.DecodeElement(&element, &start); err != nil {
				return nil, err
			}
			tests = append(tests, element.test(unit))
		}
	}
}

func (c junitCase) test(unit func(file string) string) Test {
	test := Test{Key: Key{Unit: c.Class, Name: c.Name}, Status: job.StatusPassed}
	if c.File != "" {
		test.Unit = unit(c.File)
		if c.Class != "" {
			test.Name = c.Class + titleSeparator + c.Name
		}
	}
	if len(c.Skipped) > 0 && len(c.Failures)+len(c.Errors) == 0 {
		test.Status, test.Output = job.StatusSkipped, cmp.Or(c.Skipped[0].Message, c.Skipped[0].Text)
	}
	for _, cause := range slices.Concat(c.Failures, c.Errors) {
		test.Status = job.StatusFailed
		// How pytest and Bun say that a file did not load.
		if cause.Message == "collection failure" || c.Name == "(unhandled error)" {
			test.Status = job.StatusUnloaded
		}
		if heading := cmp.Or(cause.Message, cause.Type); !strings.Contains(cause.Text, heading) {
			test.Output += strings.TrimPrefix(cause.Type+": ", ": ") + cause.Message + "\n"
		}
		test.Output += cause.Text + "\n"
	}
	return test
}
