package verify

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
)

// minMessage is how many letters of a message make a match more than chance.
const minMessage = 12

var (
	// variable matches what differs between production and a test: redacted
	// values, quoted ones and numbers.
	variable = regexp.MustCompile(`\[[^\]\n]*\]|<[^>\n]*>|"[^"\n]*"|'[^'\n]*'|\S+@\S+|\S*\d\S*`)
	// propertyName is quoted, yet is the code's and not a value.
	propertyName = regexp.MustCompile(`(?:reading|setting|property|attribute) '[\w$]+'`)
	// quotedSource matches lines in which a runner shows the test, not its failure.
	quotedSource = regexp.MustCompile(`(?m)^(?:FAIL .*|>? *\d+ *\|.*)$`)
	pytestError  = regexp.MustCompile(`(?m)^E  .*$`)

	// genericTypes are thrown for so many causes that they identify none.
	genericTypes = []string{
		"Error", "Exception", "TypeError", "ValueError", "RuntimeError", "RuntimeException", "StandardError",
		"Throwable",
		"AssertionError", "AssertionFailedError", "panic", "error", "errorString", "wrapError", "withStack",
		"fundamental", "string",
	}
)

func (t *trial) showFailure(output string) {
	t.verdict.Evidence.Failure = output
	t.verdict.Evidence.ShowsError = showsError(output, t.task.Error.Latest)
}

// showsError reports whether a test's failure holds the production error's message or type.
func showsError(output string, event *crash.Occurrence) bool {
	if event == nil {
		return false
	}
	if lines := pytestError.FindAllString(output, -1); len(lines) > 0 {
		output = strings.Join(lines, "\n")
	}
	output = quotedSource.ReplaceAllString(output, "")
	return showsMessage(output, event.Message) ||
		slices.ContainsFunc(event.Exceptions, func(exception crash.Exception) bool {
			return showsMessage(output, exception.Value) || showsType(output, exception.Type)
		})
}

func showsMessage(output, message string) bool {
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	if !strings.Contains(output, propertyName.FindString(message)) {
		return false
	}
	var fixed []string
	letters := 0
	for _, piece := range variable.Split(message, -1) {
		piece = strings.TrimSpace(piece)
		letters += len(strings.Join(word.FindAllString(piece, -1), ""))
		fixed = append(fixed, regexp.QuoteMeta(piece))
	}
	pattern, err := regexp.Compile(strings.Join(fixed, ".*"))
	return letters >= minMessage && err == nil && pattern.MatchString(output)
}

func showsType(output, name string) bool {
	name = name[strings.LastIndexAny(name, `.\:*`)+1:]
	// One plain word, such as Timeout, turns up by chance.
	distinct := strings.ToLower(name[min(len(name), 1):]) != name[min(len(name), 1):]
	return distinct && !slices.Contains(genericTypes, name) && occurrences(output, name) > 0
}
