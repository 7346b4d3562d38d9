package backtest

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/frames"
	"autofixd/internal/text/clip"
)

const longestMessage = 500

var (
	// exception is how Python, JavaScript, the JVM, Ruby, PHP and Go announce one.
	exception = regexp.MustCompile(`(?m)^(?:E +|\s*)((?:\w+(?:\.|::|\\))*\w*(?:Error|Exception|DoesNotExist)|panic)` +
		`(?: \[\w+\])?(?:: *(.*))?$`)
	// assertion marks a test's own complaint, which tells what the real fix does and never reaches production.
	assertion = regexp.MustCompile(
		`(?im)^(?:E +|\s*)(?:[\w.:\\]*(?:assertion|expectation)\w*(?::|$| \[)|Failed: |Error: expect)` +
			`|^E +assert `)
	// place finds a file and a line in a traceback's row.
	place = regexp.MustCompile(`(?:File "([^"]+)", line |([^\s():"']+\.\w+):)(\d+)(?:(?:,|:) in (\S+))?`)
	// called is the function of a row such as "at com.acme.Cart.total(Cart.java:12)".
	called = regexp.MustCompile(`^\s*at (?:async |new )?([^\s(/]+) ?\(`)
)

// bugOf is what production would have told of a bug: its crash, or else the subject of its fix as a report.
// failures are what the real fix's tests print, of which nothing else may reach the fixer.
func bugOf(subject string, failures []string, mapper *frames.Mapper, isTestFile func(string) bool) job.TrackedError {
	for _, failure := range failures {
		thrown, ok := crashIn(failure, mapper, isTestFile)
		if ok {
			title := clip.Line(thrown.String(), longestMessage)
			return job.TrackedError{
				Title: title, Latest: &crash.Occurrence{Title: title, Exceptions: []crash.Exception{thrown}},
			}
		}
	}
	return job.BugReport{Text: subject}.AsError()
}

func crashIn(output string, mapper *frames.Mapper, isTestFile func(string) bool) (crash.Exception, bool) {
	found := exception.FindAllStringSubmatch(output, -1)
	if len(found) == 0 || assertion.MatchString(output) {
		return crash.Exception{}, false
	}
	var stack []crash.Frame
	for row := range strings.Lines(output) {
		frame, ok := frameIn(row)
		if !ok {
			continue
		}
		sites := mapper.Sites(&crash.Occurrence{Exceptions: []crash.Exception{{Frames: []crash.Frame{frame}}}})
		if len(sites) > 0 && !isTestFile(sites[0].Path) && !isTestFile(path.Base(frame.Filename)) {
			stack = append(stack, crash.Frame{
				Filename: sites[0].Path, Function: frame.Function, Line: frame.Line, InApp: true,
			})
		}
	}
	if len(stack) == 0 {
		return crash.Exception{}, false
	}
	// Python alone prints the caller first, and the last of a chain of exceptions last.
	thrown := found[len(found)-1]
	if path.Ext(stack[0].Filename) != ".py" {
		slices.Reverse(stack)
		thrown = found[0]
	}
	message, _, _ := strings.Cut(thrown[2], " [recovered")
	return crash.Exception{
		Type: thrown[1], Value: clip.Line(message, longestMessage), Frames: slices.CompactFunc(stack, samePlace),
	}, true
}

func frameIn(row string) (crash.Frame, bool) {
	match := place.FindStringSubmatch(row)
	if match == nil {
		return crash.Frame{}, false
	}
	frame := crash.Frame{Filename: match[1] + match[2], Function: match[4], InApp: true}
	frame.Line, _ = strconv.Atoi(match[3])
	if function := called.FindStringSubmatch(row); function != nil {
		frame.Function = function[1]
		if dot := strings.LastIndex(function[1], "."); dot > 0 && !strings.Contains(frame.Filename, "/") {
			frame.Module = function[1][:dot]
		}
	}
	return frame, true
}

func samePlace(a, b crash.Frame) bool { return a.Filename == b.Filename && a.Line == b.Line }
