package frames

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"autofixd/internal/source/crash"
)

// clue is what a frame in a built script has in common with its source: the
// function's name and the words of its lines. Types and punctuation differ.
type clue struct {
	class, function string
	own             words
	neighbours      []neighbour
}

type neighbour struct {
	offset int
	words  words
}

// words are the names and numbers of a line, sorted, each once.
type words []string

var (
	// addedByCompilers matches words that come and go in a build, as pay_1, _a and import_pay.
	addedByCompilers = regexp.MustCompile(`^(\w+_\d+|_[a-z]|__\w+|import_\w+|exports?|default|var|let|const|void|0)$`)
	functionNote     = regexp.MustCompile(`^(async|new|get|set) | \[as .*|\(.*\)$`)
)

func isWordPart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$'
}

func wordsOf(line string) words {
	all := strings.FieldsFunc(line, func(r rune) bool { return !isWordPart(r) })
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), addedByCompilers.MatchString)
}

// likeness runs from 0 to 1, and is 0 for lines that have too little in common.
func (w words) likeness(source words) float64 {
	shared := 0
	for _, word := range w {
		if _, found := slices.BinarySearch(source, word); found {
			shared++
		}
	}
	both := float64(2*shared) / float64(max(len(w)+len(source), 1))
	// Types can double a line's words, so it is enough that the source has all of the built line's.
	if shared == 0 || both < 0.6 && (shared < len(w) || both < 0.4) {
		return 0
	}
	return both
}

func (w words) telling() bool { return len(w) > 1 && len(strings.Join(w, "")) >= tellingLength }

// functionOf splits a name such as "async Till.pay [as charge]". A name that says nothing is empty.
func functionOf(frame crash.Frame) (class, function string) {
	parts := strings.FieldsFunc(functionNote.ReplaceAllString(frame.Function, ""), func(r rune) bool {
		return strings.ContainsRune(`.#:\/`, r)
	})
	parts = append([]string{"", ""}, parts...)
	named := func(name string) string {
		// A minifier leaves one or two letters.
		if len(name) <= 2 || strings.ContainsFunc(name, func(r rune) bool { return !isWordPart(r) }) ||
			slices.Contains([]string{"Object", "Module", "Function", "Timeout", "exports", "anonymous"}, name) {
			return ""
		}
		return name
	}
	return named(parts[len(parts)-2]), named(parts[len(parts)-1])
}

func clueOf(frame crash.Frame) clue {
	var c clue
	c.class, c.function = functionOf(frame)
	if isMinified(frame) {
		return c
	}
	for _, line := range sentLines(frame) {
		switch found := wordsOf(line.Text); {
		case !found.telling():
		case line.Number == frame.Line:
			c.own = found
		default:
			c.neighbours = append(c.neighbours, neighbour{line.Number - frame.Line, found})
		}
	}
	return c
}

// hasText means that a file with none of the clue's lines is another file. One line may have been edited.
func (c clue) hasText() bool { return len(c.neighbours) > 1 }

// trace is what a file has of a clue.
type trace struct {
	// line is like the frame's own if byText is set, and else begins its function. It is zero for neither.
	line   int
	byText bool
	// neighbours counts those of the clue's that are anywhere in the file, and beside those that are around line.
	neighbours, beside int
	// function and class say whether the file defines them.
	function, class bool
	score           float64
}

// singlesOut is enough to tell the file from all others, and from the dependencies in a bundle.
func (t trace) singlesOut(c clue) bool {
	return t.byText && (t.function && (t.beside > 0 || !c.hasText()) || t.beside > 1 && 2*t.beside > len(c.neighbours))
}

// traceOf finds the line that is most like a clue's, among lines like its neighbours and after its function's start.
func (f *sourceFile) traceOf(c clue) trace {
	classAt := f.definition(c.class, 0)
	start := f.definition(c.function, classAt)
	t := trace{line: start, function: start > 0, class: classAt > 0}
	lines := f.wordsByLine()
	var expected [][]int // by each neighbour, where the frame's line would be
	for _, near := range c.neighbours {
		var at []int
		for i, line := range lines {
			if near.words.likeness(line) > 0 {
				at = append(at, i+1-near.offset)
			}
		}
		if len(at) > 0 {
			expected = append(expected, at)
		}
	}
	t.neighbours = len(expected)
	for i, line := range lines {
		score := 2 * c.own.likeness(line)
		if score == 0 {
			continue
		}
		beside := 0
		for _, at := range expected {
			next, _ := slices.BinarySearch(at, i+1)
			off := min(distance(at[max(next-1, 0)], i+1), distance(at[min(next, len(at)-1)], i+1))
			score += 0.3 / float64(1+off)
			if off <= crash.SourceRadius {
				beside++
			}
		}
		if start > 0 && start <= i+1 {
			score += 20 / float64(20+i+1-start)
		}
		if score > t.score {
			t.line, t.byText, t.beside, t.score = i+1, true, beside, score
		}
	}
	return t
}

func (f *sourceFile) wordsByLine() []words {
	if f.words == nil {
		for _, line := range f.lines {
			f.words = append(f.words, wordsOf(line))
		}
	}
	return f.words
}

// definition gives the first line from the line numbered from that defines a name, or else an earlier one, or zero.
func (f *sourceFile) definition(name string, from int) (number int) {
	for i, line := range f.lines {
		if name == "" || !strings.Contains(line, name) || !defines(line, name) {
			continue
		}
		if number = i + 1; number >= from {
			break
		}
	}
	return number
}

// definitionForms stand for the name with @.
var definitionForms = regexp.MustCompile(strings.Join([]string{
	`\b(function\*?|class|def|func|fun|fn)\s+(\([^()]*\)\s*|self\.)?@`,
	`@\s*(:[^=]+)?[:=]\s*(async\s*)?(function\b|\(.*=>|\($|\w+\s*=>)`,
	`^(\w+\s+)*\*?@\s*(<[^(]*>)?\(([^()]|\([^()]*\))*\)\s*(:[^=]*)?\{`,
	`^((public|private|protected|static|async|override)\s+)+@\s*(<[^(]*>)?\(`,
}, "|"))

// defines tells whether a line, without its indentation, begins a function or a class of that name.
func defines(line, name string) bool {
	at := indexOfWord(line, name)
	return at >= 0 && definitionForms.MatchString(strings.ReplaceAll(line[:at], "@", "")+"@"+
		strings.ReplaceAll(line[at+len(name):], "@", ""))
}

// indexOfWord finds a name where it is not part of a longer one.
func indexOfWord(text, name string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], name)
		if i < 0 {
			return -1
		}
		start, end := from+i, from+i+len(name)
		if (start == 0 || !isWordPart(rune(text[start-1]))) && (end == len(text) || !isWordPart(rune(text[end]))) {
			return start
		}
		from = start + 1
	}
}
