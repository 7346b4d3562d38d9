// Package habit reads from a repository how its team writes a fix: the subjects of its
// commits, its changelog and its merge request template.
package habit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
)

// Files are those of the base.
type Files interface {
	Files() []string
	ReadFile(path string) ([]byte, error)
}

// Habits are a team's. The zero value has none.
type Habits struct {
	// Changelog is the file, or the folder of entries, that a fix adds to. It may be empty.
	Changelog string
	// Template is the text of the merge request template, if there is one.
	Template string

	recent []job.PastCommit
	lint   commitlint
}

// Read takes people's latest commits, newest first.
func Read(recent []job.PastCommit, base Files) Habits {
	files := base.Files()
	read := func(name *regexp.Regexp) string {
		at := slices.IndexFunc(files, name.MatchString)
		if at < 0 {
			return ""
		}
		// A file that cannot be read shows no habit.
		content, _ := base.ReadFile(files[at])
		return strings.ReplaceAll(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n", "\n")
	}
	return Habits{
		Changelog: changelog(recent, files), Template: read(templateFile),
		recent: recent, lint: readCommitlint(read(commitlintFile), read(packageFile)),
	}
}

var (
	templateFile = regexp.MustCompile(
		`(?i)^(?:\.gitlab/merge_request_templates/default|(?:\.github/|\.gitea/|\.forgejo/|docs/)?pull_request_template)\.md$`)
	saysFix       = regexp.MustCompile(`(?i)\b(?:bug|hot)?fix|\bbug\b|🐛`)
	changelogFile = regexp.MustCompile(`(?i)^(?:change(?:log|s)|news|history|release[-_]notes)(?:\.(?:md|rst|txt|adoc))?$`)
	entryFolder   = regexp.MustCompile(`(?i)(?:^|/)(?:\.changeset|\.?changes|changelogs?(?:\.d|/unreleased)?|newsfragments)$`)
)

// leastSeen is how many commits it takes to make a habit.
const leastSeen = 3

// changelog goes by what fixes have changed, since many projects write theirs only at a release.
func changelog(recent []job.PastCommit, files []string) string {
	var places []string
	fixes := 0
	for _, commit := range recent {
		if !saysFix.MatchString(commit.Subject) {
			continue
		}
		fixes++
		for _, file := range commit.Paths {
			if entryFolder.MatchString(path.Dir(file)) {
				places = append(places, path.Dir(file)+"/")
				break
			}
			if changelogFile.MatchString(path.Base(file)) {
				places = append(places, file)
				break
			}
		}
	}
	switch {
	case slices.Contains(files, ".changeset/config.json") && (len(places) > 0 || fixes < leastSeen):
		return ".changeset/"
	case len(places) > 1 && 2*len(places) >= fixes:
		return commonest(places)
	}
	return ""
}

// commonest prefers the first of those that are equally common, and is empty for none.
func commonest(values []string) (best string) {
	counts := map[string]int{}
	for _, value := range values {
		counts[value]++
	}
	for _, value := range values {
		if counts[value] > counts[best] {
			best = value
		}
	}
	return best
}
