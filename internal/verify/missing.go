package verify

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// needsMissing fails if the base's tests seem to be red for want of something that
// the copy lacks. A red test that has nothing to do with it must not stop the project.
func (v *Verifier) needsMissing(suite runner.Results) error {
	failures := v.notKnown(red(suite.Tests))
	if len(v.settings.Missing) == 0 || len(failures) == 0 && suite.Fault == "" {
		return nil
	}
	needed := v.settings.Missing
	// An exit code alone cannot tell one failure from another.
	if len(suite.Runners) > 0 {
		clues := v.cluesIn(failures) + suite.Fault
		needed = slices.DeleteFunc(slices.Clone(needed), func(m job.Missing) bool { return !speaksOf(clues, m) })
	}
	if len(needed) == 0 {
		return nil
	}
	problem := &job.Problem{Err: ErrBroken,
		Cause: fmt.Sprintf("the test command `%s` fails on the base, so no fix is paid for", v.settings.Commands.Test)}
	if len(failures) > 0 {
		problem.Remedy = "To go on without it, list the tests that need it under known_failures."
	}
	return problem.Lacking(needed)
}

// cluesIn joins what red tests printed and their source. Where a runner names no
// file, the source is that of all tests.
func (v *Verifier) cluesIn(failures []runner.Test) string {
	var clues strings.Builder
	tests := slices.DeleteFunc(v.source.Files(), func(name string) bool { return !v.IsTestFile(name) })
	read := map[string]bool{}
	for _, test := range failures {
		clues.WriteString(test.Output + "\n")
		own := slices.DeleteFunc(slices.Clone(tests), func(name string) bool {
			return !slices.ContainsFunc([]string{name, path.Dir(name)}, func(unit string) bool {
				return unit == test.Unit || unit == test.Name
			})
		})
		if len(own) == 0 {
			own = tests
		}
		for _, name := range own {
			if !read[name] {
				source, _ := v.source.ReadFile(name) // one that is too large to read gives no clue
				clues.Write(append(source, '\n'))
			}
			read[name] = true
		}
	}
	return clues.String()
}

// speaksOf reports whether text speaks of what is missing: by its path, by its last
// name, or with the words of an LFS pointer. A folder named lib is not /usr/lib.
func speaksOf(text string, missing job.Missing) bool {
	return slices.ContainsFunc(missing.Paths, func(name string) bool {
		if missing.InLFS {
			return strings.Contains(text, path.Base(name)) || strings.Contains(text, "version https://git")
		}
		name = strings.ToValidUTF8(name, "")
		word := `(^|[^\w/-]|[.})]/)(` + regexp.QuoteMeta(name) + "|" + regexp.QuoteMeta(path.Base(name)) + `)($|[^\w-])`
		return regexp.MustCompile(word).MatchString(text)
	})
}
