package guard

import (
	"path"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/redact"
)

// leavingLink judges a link by its text alone. That is sound only while every
// ".." comes first: in "a/../b", a may itself be a link to anywhere.
func (g *Guard) leavingLink(file job.FileChange) (string, error) {
	if file.After.Mode != modeLink {
		return "", nil
	}
	target, err := g.read(file.After)
	if err != nil {
		return "", err
	}
	target = strings.ReplaceAll(target, `\`, "/")
	steps := strings.Split(target, "/")
	firstName := slices.IndexFunc(steps, func(step string) bool { return step != ".." && step != "." && step != "" })
	reached := strings.Split(strings.ToLower(path.Join(path.Dir(file.Path), target)), "/")
	switch {
	case path.IsAbs(target), strings.HasSuffix(steps[0], ":"):
		return "its target is an absolute path", nil
	case reached[0] == "..":
		return "its target is above the root", nil
	case firstName >= 0 && slices.Contains(steps[firstName:], ".."):
		return "its target has .. after a name", nil
	case slices.Contains(reached, ".git"):
		return "its target is in .git", nil
	}
	return "", nil
}

func (g *Guard) addedSecret(file job.FileChange) (string, error) {
	if file.Deleted() {
		return "", nil
	}
	if kind := g.secretIn(file.Path); kind != "" && file.Added() {
		return kind, nil
	}
	now, err := g.read(file.After)
	if err != nil || g.secretIn(now) == "" {
		return "", err
	}
	old, err := g.read(file.Before)
	if err != nil {
		return "", err
	}
	return g.secretIn(addedLines(old, now)), nil
}

func (g *Guard) secretIn(text string) string {
	if g.secrets.Holds(text) {
		return "one of autofixd's own secrets"
	}
	kind, _ := redact.FindCredential(text)
	return kind
}

// addedLines is now without the lines that old has too. The line that opens a
// key stays, since a new key is known only by it.
func addedLines(old, now string) string {
	known := map[string]bool{}
	for line := range strings.Lines(old) {
		known[strings.TrimSpace(line)] = true
	}
	var added strings.Builder
	for line := range strings.Lines(now) {
		text := strings.TrimSpace(line)
		if !known[text] || (strings.Contains(text, "-----BEGIN") && !holdsCredential(text)) {
			added.WriteString(line)
		}
	}
	return added.String()
}

func holdsCredential(text string) bool {
	_, found := redact.FindCredential(text)
	return found
}

func (g *Guard) read(version job.FileVersion) (string, error) {
	if version.Blob == "" || version.Mode == modeSubmodule {
		return "", nil
	}
	data, err := g.blobs.ReadBlob(version.Blob)
	return string(data), err
}
