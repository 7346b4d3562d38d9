package frames

import (
	"cmp"
	"slices"

	"autofixd/internal/source/crash"
)

// match is a tracked file whose path ends like a frame's.
type match struct {
	file string
	// shared counts the segments in common.
	shared    int
	inProject bool
	// whole means that they are all of the file's path, from the repository's
	// root or the project's.
	whole bool
}

// stray is a file of another project that only ends like the frame's.
func (a match) stray() bool { return !a.inProject && !a.whole }

func (a match) compare(b match) int {
	return cmp.Or(prefer(!a.stray(), !b.stray()), a.shared-b.shared, prefer(a.inProject, b.inProject),
		prefer(a.whole, b.whole))
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// bestMatch finds the file with the longest ending in common, unless two tie.
func (m *Mapper) bestMatch(segments []string) (best match, found bool) {
	return m.bestOf(m.byName[segments[len(segments)-1]], segments)
}

// bestOf goes by each candidate's segments, which may be those of a file that is built from it.
func (m *Mapper) bestOf(candidates []trackedFile, segments []string) (best match, found bool) {
	for _, file := range candidates {
		next := m.match(file, segments)
		if order := next.compare(best); best.file == "" || order > 0 {
			best, found = next, true
		} else if order == 0 && next.file != best.file {
			found = false
		}
	}
	return best, found
}

func (m *Mapper) match(file trackedFile, segments []string) match {
	a := match{file: file.path, shared: sharedSuffix(segments, file.segments)}
	a.inProject = hasPrefix(file.segments, m.dir)
	a.whole = a.shared == len(file.segments) || a.inProject && a.shared >= len(file.segments)-len(m.dir)
	return a
}

// confidence is how far the names alone show that a file is the frame's.
type confidence int

const (
	// doubtful holds only if the event's source lines are in the file.
	doubtful confidence = iota
	// likely holds unless the file's text speaks against it.
	likely
	sure
)

func (a match) confidence(frame crash.Frame, p framePath) confidence {
	unmatched := p.segments[:len(p.segments)-a.shared]
	// Where neither path is used up, the two part ways above a common ending.
	usedUp := a.whole || len(unmatched) == 0 || p.own > 0
	// build/pay.js is a compiler's output, but /build/src/pay.js is a checkout.
	built := len(unmatched) > 0 && slices.Contains([]string{"build", "out"}, unmatched[len(unmatched)-1]) &&
		p.segments[len(unmatched)] != "src"
	switch {
	case a.shared < p.own,
		a.stray() && !isJVM(frame),
		p.isScript() && (built || mayBeNodeCore.MatchString(frame.Path())),
		a.shared == 1 && (!usedUp || p.served):
		return doubtful
	case a.shared == 1 || !usedUp || p.served:
		return likely
	}
	return sure
}

func (c confidence) holds(frame crash.Frame, file *sourceFile) bool {
	found, telling := file.resemblance(frame)
	switch {
	case c == sure || found > 0 && 2*found >= telling:
		return true
	case c == doubtful:
		return false
	}
	// One line may have been edited; several that are all gone are another file's.
	return (found > 0 || telling < 2) && !file.endsBefore(frame.Line)
}
