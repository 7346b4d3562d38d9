package verify

import (
	"path"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// file is a changed file with its text before and after.
type file struct {
	job.FileChange
	before, after string
}

// parts is a change, parted into its tests and the fix itself.
type parts struct {
	tests, code files
}

type files []file

func (v *Verifier) part(change job.Change, sites []job.Site) (parts, error) {
	var p parts
	for _, changed := range change.Files {
		f := file{FileChange: changed}
		var err error
		if f.before, err = v.text(changed, changed.Before); err != nil {
			return parts{}, err
		}
		if f.after, err = v.text(changed, changed.After); err != nil {
			return parts{}, err
		}
		// What ran in production is no fixture, whatever its folder is called.
		inTrace := slices.ContainsFunc(sites, func(site job.Site) bool { return site.Path == changed.Path })
		if v.IsTestFile(changed.Path) && (!inTrace || v.holdsTests(changed.Path)) {
			p.tests = append(p.tests, f)
		} else {
			p.code = append(p.code, f)
		}
	}
	return p, nil
}

func (v *Verifier) text(changed job.FileChange, version job.FileVersion) (string, error) {
	if version.Blob == "" || changed.Binary {
		return "", nil
	}
	content, err := v.blobs.ReadBlob(version.Blob)
	return string(content), err
}

func (list files) changes() []job.FileChange {
	changes := make([]job.FileChange, len(list))
	for i, f := range list {
		changes[i] = f.FileChange
	}
	return changes
}

func (list files) paths() []string { return job.Change{Files: list.changes()}.Paths() }

// present leaves out the deleted files.
func (list files) present() files { return slices.DeleteFunc(slices.Clone(list), file.Deleted) }

// old leaves out the added files.
func (list files) old() files { return slices.DeleteFunc(slices.Clone(list), file.Added) }

// selection picks the tests that the files hold.
func (list files) selection() runner.Selection {
	var selection runner.Selection
	for _, f := range list.present() {
		selection.AddFile(f.Path, f.after)
	}
	return selection
}

// holding returns the file that a test is written in, if it is one of these.
func (list files) holding(test runner.Test) (file, bool) {
	for _, f := range list.present() {
		inPackage := runner.UnitOf(f.Path) == test.Unit && slices.Contains(runner.GoTestsIn(f.after), test.Title())
		// JUnit XML may name only a class, as com.acme.CartTest.
		inClass := strings.HasSuffix("."+test.Unit, "."+strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)))
		if f.Path == test.Unit || inPackage || inClass {
			return f, true
		}
	}
	return file{}, false
}

// coveredBy reports whether each file has a test of its own in the report. One
// that has none is a fixture or a helper, which any test might use.
func (list files) coveredBy(report runner.Results) bool {
	return !slices.ContainsFunc(list, func(f file) bool { return !(files{f}).reachedBy(report) })
}

// reachedBy reports whether any file has a test in the report.
func (list files) reachedBy(report runner.Results) bool {
	return slices.ContainsFunc(report.Tests, func(test runner.Test) bool {
		_, found := list.holding(test)
		return found
	})
}

// inUnit reports whether one of the files belongs to a unit.
func (list files) inUnit(unit string) bool {
	return slices.ContainsFunc(list, func(f file) bool { return runner.UnitOf(f.Path) == unit })
}
