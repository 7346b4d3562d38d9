package frames

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

// tellingLength is the shortest line, in bytes, that says which file it is
// from. Shorter ones are braces and keywords.
const tellingLength = 10

// sourceFile is a tracked file as it is now. Lines are compared without their indentation.
type sourceFile struct {
	lines []string
	// numbers has the line numbers of each text.
	numbers map[string][]int
	// words is filled when a line is first searched for by its words.
	words []words
}

func newSourceFile(data []byte) *sourceFile {
	file := &sourceFile{numbers: map[string][]int{}}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		line = strings.TrimSpace(line)
		file.lines = append(file.lines, line)
		file.numbers[line] = append(file.numbers[line], len(file.lines))
	}
	return file
}

func (f *sourceFile) endsBefore(line int) bool { return len(f.lines) > 0 && line > len(f.lines) }

// find gives the numbers of the lines that read text, or that hold it if it was cut short.
func (f *sourceFile) find(text string) []int {
	if !strings.Contains(text, crash.Snip) {
		return f.numbers[text]
	}
	part := strings.TrimSpace(strings.ReplaceAll(text, crash.Snip, ""))
	var numbers []int
	for i, line := range f.lines {
		if strings.Contains(line, part) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// sentLines are the frame's source lines that can be compared.
func sentLines(frame crash.Frame) []crash.SourceLine {
	// Without debug symbols .NET sends the method's signature in place of the line.
	if len(frame.Source) == 1 && path.Ext(frame.Path()) == ".cs" {
		return nil
	}
	var lines []crash.SourceLine
	for _, line := range frame.Source {
		line.Text = strings.TrimSpace(line.Text)
		if line.Text != "" && !strings.Contains(line.Text, "[Filtered]") {
			lines = append(lines, line)
		}
	}
	return lines
}

// resemblance counts the frame's telling lines, and those of them that the file
// has. A file that could not be read tells nothing.
func (f *sourceFile) resemblance(frame crash.Frame) (found, telling int) {
	for _, line := range sentLines(frame) {
		if len(line.Text) >= tellingLength && len(f.lines) > 0 {
			telling++
			found += min(len(f.find(line.Text)), 1)
		}
	}
	return found, telling
}

// locate says where the frame's line is now. Each line that the event carries
// votes for the distance by which it has moved, so that a common line is told
// from its twins by its neighbours.
func (f *sourceFile) locate(frame crash.Frame) (int, job.Drift) {
	sent := sentLines(frame)
	own := slices.IndexFunc(sent, func(line crash.SourceLine) bool { return line.Number == frame.Line })
	switch {
	case own < 0 && f.endsBefore(frame.Line):
		return len(f.lines), job.DriftChanged
	case own < 0 || len(f.lines) == 0:
		return frame.Line, job.DriftUnknown
	}
	votes := map[int]int{}
	for _, line := range sent {
		for _, number := range f.find(line.Text) {
			// A lone brace must not outvote a line that says something.
			votes[frame.Line+number-line.Number] += min(len(line.Text), tellingLength)
		}
	}
	better := func(a, b int) int {
		return cmp.Or(votes[a]-votes[b], distance(b, frame.Line)-distance(a, frame.Line), b-a)
	}
	favourite := frame.Line
	for line, count := range votes {
		if count >= tellingLength && better(line, favourite) > 0 {
			favourite = line
		}
	}
	if twins := f.find(sent[own].Text); len(twins) > 0 {
		line := slices.MaxFunc(twins, better)
		unmistakable := len(twins) == 1 && len(sent[own].Text) >= tellingLength &&
			distance(line, favourite) <= crash.SourceRadius
		switch {
		case !unmistakable && 3*votes[line] < 2*votes[favourite]:
			// The neighbours are elsewhere: this is a twin, and the frame's own line is gone.
		case line == frame.Line:
			return line, job.DriftNone
		default:
			return line, job.DriftMoved
		}
	}
	return min(max(favourite, 1), len(f.lines)), job.DriftChanged
}

func distance(a, b int) int { return max(a-b, b-a) }
