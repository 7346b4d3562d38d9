package installed

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
)

// longestScript is far above any launcher or path file.
const longestScript = 256 << 10

// relocate replaces, in text, each path into the checkout or the virtual
// environment by the same path in the copy.
func (d *Dependencies) relocate(text string) string {
	moves := [][2]string{{d.source.Root, d.place.Repo}, {d.source.Main, d.place.Repo}}
	for _, spelling := range d.python.spellings {
		moves = append(moves, [2]string{spelling, d.python.copy})
	}
	if !slices.ContainsFunc(moves, func(move [2]string) bool { return strings.Contains(text, move[0]) }) {
		return text
	}
	// One may lie inside another.
	slices.SortStableFunc(moves, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var patterns []string
	for _, move := range moves {
		patterns = append(patterns, regexp.QuoteMeta(move[0]))
	}
	// The characters on both sides keep /srv/app from matching in /srv/app2 or /usr/srv/app.
	whole := regexp.MustCompile(`(?m)(^|[^\w./-])(` + strings.Join(patterns, "|") + `)($|[/'"\r])`)
	return whole.ReplaceAllStringFunc(text, func(found string) string {
		parts := whole.FindStringSubmatch(found)
		move := moves[slices.IndexFunc(moves, func(move [2]string) bool { return move[0] == parts[2] })]
		return parts[1] + move[1] + parts[3]
	})
}

// rewrite writes the script from, relocated, to to. It writes nothing, and says
// so, if from is no script or needs no change.
func (d *Dependencies) rewrite(from, to string) (written bool, err error) {
	text, mode := readScript(from)
	moved := d.relocate(text)
	if moved == text {
		return false, nil
	}
	_ = os.Remove(to)
	return true, os.WriteFile(to, []byte(moved), mode)
}

// readScript returns no text for anything but a short text file.
func readScript(path string) (string, os.FileMode) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > longestScript {
		return "", 0
	}
	content, _ := os.ReadFile(path)
	if slices.Contains(content, 0) {
		return "", 0
	}
	return string(content), info.Mode().Perm()
}
