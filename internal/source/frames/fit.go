package frames

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

// This file decides whether a script that was built from the base is the one that an event
// came from. The base may have moved since the release, and a map answers for any position.

// call is a frame, with what it was doing.
type call struct {
	crash.Frame
	// doing is the function that it called, or for a failing frame the exception's message.
	doing   string
	failing bool
}

// callsOf starts at the root cause's failing frame.
func callsOf(occurrence *crash.Occurrence) []call {
	if occurrence == nil {
		return nil
	}
	stacks := slices.Clone(occurrence.Exceptions)
	if occurrence.Thread != nil {
		stacks = append(stacks, crash.Exception{Frames: occurrence.Thread.Frames})
	}
	var calls []call
	for _, stack := range stacks {
		doing := stack.Value
		for i, frame := range slices.Backward(stack.Frames) {
			calls = append(calls, call{Frame: frame, doing: doing, failing: i == len(stack.Frames)-1})
			doing = frame.Function
		}
	}
	return calls
}

// fitted is where a call is in today's script.
type fitted struct {
	call         call
	line, column int
	sure         bool
	drift        job.Drift
}

// fit leaves out the calls that a script shows no sign of.
func fit(calls []call, script string) []fitted {
	lines := strings.Split(script, "\n")
	file := newSourceFile([]byte(script))
	var fits []fitted
	var textless []call
	for _, c := range calls {
		if isMinified(c.Frame) || c.Code() == "" || strings.Contains(c.Code(), crash.Snip) {
			textless = append(textless, c)
			continue
		}
		if !doubtful.holds(c.Frame, file) {
			continue
		}
		line, drift := file.locate(c.Frame)
		if drift == job.DriftMoved {
			// That a line has moved in a bundle says nothing about its source.
			drift = job.DriftNone
		}
		column := c.Column + indentation(lines[line-1]) - indentation(ownLine(c.Frame))
		if drift != job.DriftNone || c.Column == 0 {
			column = indentation(lines[line-1]) + 1
		}
		fits = append(fits, fitted{call: c, line: line, column: column, sure: drift == job.DriftNone, drift: drift})
	}
	return append(fits, fitByColumns(textless, lines)...)
}

func ownLine(frame crash.Frame) string {
	for _, line := range frame.Source {
		if line.Number == frame.Line {
			return line.Text
		}
	}
	return ""
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// convincing is the weight of witnesses that chance does not bring about: that of a word of three letters.
const convincing = 3

// fitByColumns is for calls with no line to compare, as in minified code. All of them must point
// at the start of something, and some at what they were doing. An edit shifts all that follows
// it, so a call is sure only if a witness stands at or after it.
func fitByColumns(calls []call, lines []string) []fitted {
	weight, last := 0, []int{0, 0}
	for _, c := range calls {
		code, lands := codeAt(lines, c.Line, c.Column)
		shown := strings.TrimSpace(strings.ReplaceAll(c.Code(), crash.Snip, ""))
		if !lands || !strings.Contains(lines[c.Line-1], shown) {
			return nil
		}
		if witness := c.witness(code); witness > 0 {
			weight += witness
			last = slices.MaxFunc([][]int{last, {c.Line, c.Column}}, slices.Compare)
		}
	}
	if weight == 0 {
		return nil
	}
	var fits []fitted
	for _, c := range calls {
		sure := weight >= convincing && slices.Compare([]int{c.Line, c.Column}, last) <= 0
		fits = append(fits, fitted{call: c, line: c.Line, column: c.Column, sure: sure, drift: job.DriftUnknown})
	}
	return fits
}

// codeAt gives a line from a column on, and whether a call or a failure could be there.
// Columns count UTF-16 units, from one.
func codeAt(lines []string, line, column int) (code string, lands bool) {
	if line < 1 || line > len(lines) {
		return "", false
	}
	at, before := 1, ' '
	for i, r := range lines[line-1] {
		if at == column {
			withinWord := isWordPart(before) && isWordPart(r)
			return lines[line-1][i:], !withinWord && !strings.ContainsRune(",;)]} ", r)
		}
		at, before = at+utf16.RuneLen(r), r
	}
	return "", false
}

var raising = regexp.MustCompile(`^(throw\b|new \w|\w*Error\()`)

// witness weighs how well the code at a call's column agrees with what it was doing.
func (c call) witness(code string) int {
	if c.failing && raising.MatchString(code) {
		return convincing
	}
	word := code
	if end := strings.IndexFunc(code, func(r rune) bool { return !isWordPart(r) }); end >= 0 {
		word = code[:end]
	}
	if word == "" || word == "function" || word == "async" || indexOfWord(c.doing, word) < 0 {
		return 0
	}
	return min(len(word), convincing)
}
