package marker

import (
	"slices"
	"strings"
)

const (
	errorTrailer   = "Autofixd-Error: "
	shortIDTrailer = "Sentry-Issue: "
	baseTrailer    = "Autofixd-Base: "
	answerTrailer  = "Autofixd-Answers: "
	stagingTrailer = "Autofixd-Staging: "
)

// ErrorTrailers name an error that a commit fixes. shortID is empty for a bug that a person described.
func ErrorTrailers(key Key, shortID string) string {
	if shortID == "" {
		return errorTrailer + string(key) + "\n"
	}
	return shortIDTrailer + shortID + "\n" + errorTrailer + string(key) + "\n"
}

// Fixes reports whether a commit message is one that autofixd wrote for an error.
func Fixes(message string, key Key) bool {
	return slices.Contains(trailers(message, errorTrailer), string(key))
}

// IsOurs reports whether a commit message is one that autofixd wrote for any error.
func IsOurs(message string) bool { return len(trailers(message, errorTrailer)) > 0 }

// ShortIDs are those of the errors that a commit of ours fixes.
func ShortIDs(message string) []string { return trailers(message, shortIDTrailer) }

// RevisionTrailers name the commit that the whole change was checked against, and what a revision answers.
func RevisionTrailers(base string, answers []Key) string {
	lines := baseTrailer + base + "\n"
	for _, key := range answers {
		lines += answerTrailer + string(key) + "\n"
	}
	return lines
}

// ReadRevision reads those trailers. base is empty for any other commit.
func ReadRevision(message string) (base string, answers []Key) {
	for _, commit := range trailers(message, baseTrailer) {
		base = commit
	}
	for _, key := range trailers(message, answerTrailer) {
		answers = append(answers, Key(key))
	}
	return base, answers
}

// StagingTrailer marks a commit of the staging branch as ours. It names the commit's
// own tree and parents, so it is void in a copy that was amended or rebased.
func StagingTrailer(tree string, parents []string) string {
	return stagingTrailer + tree + " " + strings.Join(parents, " ")
}

// IsStaging reports whether a commit has the StagingTrailer that fits it.
func IsStaging(message, tree string, parents []string) bool {
	return slices.Contains(strings.Split(message, "\n"), StagingTrailer(tree, parents))
}

// trailers passes over the subject, since a model may have written it.
func trailers(message, name string) (values []string) {
	for _, line := range strings.Split(message, "\n")[1:] {
		if value, ok := strings.CutPrefix(line, name); ok {
			values = append(values, value)
		}
	}
	return values
}
