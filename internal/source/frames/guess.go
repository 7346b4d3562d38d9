package frames

import (
	"cmp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

// guess places a frame of a built script without a source map: in the file that
// the script is named after, or, as for a bundle, in the one that has its code.
func (s *search) guess(frame crash.Frame) job.Site {
	p, c := pathOf(frame), clueOf(frame)
	at := func(file string, line int) job.Site {
		return job.Site{Path: file, Line: line, Function: c.function, Drift: job.DriftUnknown, Guess: true}
	}
	file, trust := s.origin(p)
	t := s.source(file).traceOf(c)
	refuted := c.hasText() && !t.byText && t.neighbours == 0
	if t.singlesOut(c) || trust == sure && t.line > 0 && !refuted {
		return at(file, t.line)
	}
	folder, _ := s.ownPackage(p)
	if other, line := s.fileWith(c, split(folder), s.isBuilt(frame, p)); other != "" {
		return at(other, line)
	}
	switch {
	case file == "" || refuted:
	case t.function && (trust > doubtful || s.isBuilt(frame, p)),
		t.byText && trust > doubtful && (t.beside > 0 || !c.hasText()):
		return at(file, t.line)
	case isMinified(frame):
		// It is a bundle, and the file of its name is only where that starts.
	case trust == sure, trust == likely && c.function == "" && !c.hasText():
		return at(file, 0)
	}
	return job.Site{}
}

// maxCompared bounds the files that are compared line by line with one clue.
const maxCompared = 10

// fileWith searches the scripts in a folder for the one that has a clue's line. With no text
// to go by, a frame that is known to be built may be placed by a name that few would choose.
func (s *search) fileWith(c clue, folder []string, built bool) (file string, line int) {
	byName := built && c.own == nil && !c.hasText() && c.function != ""
	if c.own == nil && !byName {
		return "", 0
	}
	var best, second float64
	for _, candidate := range s.likeliest(c, folder) {
		t := s.source(candidate).traceOf(c)
		if byName && t.function && (t.class || c.class == "" && isCompound(c.function)) {
			t.score = 1
		} else if !t.singlesOut(c) {
			continue
		}
		if t.score > best {
			file, line, best, second = candidate, t.line, t.score, best
		} else {
			second = max(second, t.score)
		}
	}
	// Code that was copied from one file to another could be either's.
	if best < 1.1*second {
		return "", 0
	}
	return file, line
}

// isCompound tells totalPrice from total.
func isCompound(name string) bool {
	return len(name) > 6 && (name[1:] != strings.ToLower(name[1:]) || strings.Contains(name[1:], "_"))
}

// likeliest lists the scripts that have the most of a clue's words, and define its function if it has no text.
func (s *search) likeliest(c clue, folder []string) []string {
	longest := slices.SortedStableFunc(slices.Values(c.own), func(a, b string) int { return len(b) - len(a) })
	longest = longest[:min(len(longest), 2)]
	all := slices.Clone(c.own)
	for _, near := range c.neighbours {
		all = append(all, near.words...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	var files []string
	counts := map[string]int{}
	for _, script := range s.scripts() {
		has := func(word string) bool { return strings.Contains(script.text, word) }
		mayHave := slices.ContainsFunc(longest, has) || c.own == nil && script.definition(c.function) > 0
		if !mayHave || !hasPrefix(split(script.path), folder) {
			continue
		}
		files = append(files, script.path)
		for _, word := range all {
			if has(word) {
				counts[script.path]++
			}
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return files[:min(len(files), maxCompared)]
}

// definition gives the number of the line that defines a name, or zero.
func (f fileText) definition(name string) int {
	if indexOfWord(f.text, name) < 0 {
		return 0
	}
	return newSourceFile([]byte(f.text)).definition(name, 0)
}
