package frames

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"autofixd/internal/source/crash"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
)

// This file is for a reader who has to find the code, since no frame maps.

const (
	outlineLines = 40
	namesShown   = 8
	placesShown  = 4
	longestEntry = 120
)

// Outline lists the files of a small repository, and the folders of a larger one as deep
// as there is room, with a count of files. In a monorepo it keeps to the project's folder.
func (m *Mapper) Outline() string {
	files := slices.DeleteFunc(m.ownFiles(), func(file string) bool {
		return !m.inProject(file) || strings.HasPrefix(file, ".") || strings.Contains(file, "/.")
	})
	open := map[string]bool{}
	for i := range m.dir {
		open[path.Join(m.dir[:i+1]...)+"/"] = true
	}
	entries := entriesOf(files, open)
	// The entry with the most files is opened first, if what it holds fits.
	for tried := map[string]bool{}; len(tried) < 2*outlineLines; {
		closed := slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(entry string) bool {
			return !isGroup(entry) || tried[entry]
		})
		if len(closed) == 0 {
			break
		}
		largest := slices.MaxFunc(closed, func(a, b string) int { return entries[a] - entries[b] })
		tried[largest], open[largest] = true, true
		if deeper := entriesOf(files, open); len(deeper) <= outlineLines {
			entries = deeper
		} else {
			delete(open, largest)
		}
	}
	names := slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return cmp.Or(entries[b]-entries[a], strings.Compare(a, b))
	})
	var lines []string
	for _, name := range slices.Sorted(slices.Values(names[:min(len(names), outlineLines)])) {
		line := clip.Line(name, longestEntry)
		if isGroup(name) {
			line += " (" + phrase.Count(entries[name], "file") + ")"
		}
		lines = append(lines, line)
	}
	if len(names) > outlineLines {
		lines = append(lines, fmt.Sprintf("and %d more", len(names)-outlineLines))
	}
	return strings.Join(lines, "\n")
}

// isGroup holds for a folder, as src/, and for the files directly in one, as src/*.
func isGroup(entry string) bool {
	return strings.HasSuffix(entry, "/") || strings.HasSuffix(entry, "*")
}

// entriesOf counts each file under the first of its groups that is not open, or else under itself.
func entriesOf(files []string, open map[string]bool) map[string]int {
	entries := map[string]int{}
	for _, file := range files {
		entries[entryOf(file, open)]++
	}
	return entries
}

func entryOf(file string, open map[string]bool) string {
	for i := range len(file) {
		if file[i] == '/' && !open[file[:i+1]] {
			return file[:i+1]
		}
	}
	if folder, _ := path.Split(file); !open[folder+"*"] {
		return folder + "*"
	}
	return file
}

// Mentions says, a line for each, where the repository has the names of an event's functions
// and files. A library's functions come last: the repository may call them.
func (m *Mapper) Mentions(occurrence *crash.Occurrence) string {
	var own, libraries []crash.Frame
	for _, c := range callsOf(occurrence) {
		switch p := pathOf(c.Frame); {
		case len(p.segments) == 0 && c.Path() != "", c.Path() == "<anonymous>": // the runtime's
		case isLibrary(c.Frame) && !m.isOwnScript(c.Frame):
			libraries = append(libraries, c.Frame)
		default:
			own = append(own, c.Frame)
		}
	}
	var functions, files []string
	add := func(lines []string, line string) []string {
		if line == "" || len(lines) == namesShown || slices.Contains(lines, line) {
			return lines
		}
		return append(lines, line)
	}
	for _, frame := range own[:min(len(own), maxSites)] {
		_, function := functionOf(frame)
		functions, files = add(functions, function), add(files, m.filesNamedLike(pathOf(frame)))
	}
	for _, frame := range libraries {
		if _, function := functionOf(frame); isCompound(function) {
			functions = add(functions, function)
		}
	}
	return strings.Join(append(m.mentionsOf(functions), files...), "\n")
}

var codeExtensions = slices.Concat(sourceExtensions, jvmExtensions,
	[]string{".py", ".go", ".rb", ".php", ".cs", ".rs", ".ex", ".dart", ".swift", ".c", ".cc", ".cpp"})

func isCode(file string) bool {
	return slices.Contains(codeExtensions, path.Ext(file)) && !isOutput(split(file))
}

// mentionsOf gives one place in each file that has a name, the definitions first.
func (m *Mapper) mentionsOf(names []string) (lines []string) {
	if len(names) == 0 {
		return nil
	}
	texts := m.readAll(isCode)
	for _, name := range names {
		var defined, used []string
		for _, file := range texts {
			if line := file.definition(name); line > 0 {
				defined = append(defined, fmt.Sprintf("%s:%d (defined)", file.path, line))
			} else if at := indexOfWord(file.text, name); at >= 0 {
				used = append(used, fmt.Sprintf("%s:%d", file.path, 1+strings.Count(file.text[:at], "\n")))
			}
		}
		if places := append(defined, used...); len(places) > 0 {
			lines = append(lines, listed(name, places))
		}
	}
	return lines
}

// filesNamedLike lists the files with a frame's name and any extension, the most alike first.
func (m *Mapper) filesNamedLike(p framePath) string {
	if len(p.segments) == 0 {
		return ""
	}
	name, bare := path.Base(p.String()), withoutExtension(p.segments)
	var files []string
	shared := map[string]int{}
	for _, extension := range codeExtensions {
		for _, file := range m.byName[stem(name)+extension] {
			files, shared[file.path] = append(files, file.path), sharedSuffix(withoutExtension(file.segments), bare)
		}
	}
	if len(files) == 0 {
		return ""
	}
	slices.SortStableFunc(files, func(a, b string) int { return shared[b] - shared[a] })
	return listed(name, files)
}

func listed(name string, places []string) string {
	return clip.Line(name, longestEntry) + ": " + clip.Names(places, placesShown, longestEntry)
}
