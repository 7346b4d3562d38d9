// Package guard finds what keeps a change from being pushed at all: a
// protected path, a link out of the repository, a secret, damaged text, or sheer
// size. A changed format only makes it a Draft, since that may be the fix.
package guard

import (
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

const (
	modeLink      = 0o120000
	modeSubmodule = 0o160000
	// mostNamed bounds the files that a reason's sentence names. Its detail has all.
	mostNamed = 5
)

// Rules are a project's settings. Protected wins over Unprotected, which only
// lifts the built-in list. A limit of zero is no limit.
type Rules struct {
	Protected, Unprotected []string
	MaxFiles, MaxLines     int
	// Scripts are the files that the project's commands run; they join the built-in list.
	Scripts []string
}

// Blobs reads the content of staged files.
type Blobs interface {
	ReadBlob(hash string) ([]byte, error)
}

// Guard checks changes against one project's rules.
type Guard struct {
	rules   Rules
	secrets *redact.Scrubber
	blobs   Blobs
}

// New returns a Guard. secrets are the daemon's own.
func New(rules Rules, secrets *redact.Scrubber, blobs Blobs) *Guard {
	return &Guard{rules: rules, secrets: secrets, blobs: blobs}
}

// Check returns at most one reason for each rule that the change breaks.
func (g *Guard) Check(change job.Change) ([]job.Reason, error) {
	var reasons []job.Reason
	for _, rule := range []struct {
		code   job.ReasonCode
		format string
		// check says what is wrong with a file, or nothing.
		check func(job.FileChange) (string, error)
	}{
		{job.ProtectedPath, "The change touches what a fix must leave as it is: %s.", g.protected},
		{job.LinkLeaves, "The change has a link that may lead out of the repository: %s.", g.leavingLink},
		{job.HoldsSecret, "The change adds what looks like a secret: %s.", g.addedSecret},
		{job.DamagedFile, "The change damages text that it had no cause to touch: %s. " +
			"Restore the file, and edit it in its own encoding.", g.copiedDamage(change)},
		{job.FormatChanged, "The change alters bytes that a diff hardly shows: %s.", g.changedFormat},
	} {
		var findings []string
		for _, file := range change.Files {
			finding, err := rule.check(file)
			if err != nil {
				return nil, fmt.Errorf("check the change to %s: %w", g.shown(file.Path), err)
			}
			if finding != "" {
				findings = append(findings, fmt.Sprintf("%s (%s)", g.shown(file.Path), finding))
			}
		}
		if len(findings) > 0 {
			reasons = append(reasons, reason(rule.code, rule.format, findings))
		}
	}
	return append(reasons, g.size(change)...), nil
}

// shown is a path fit for a message, even if the secret is in the name.
func (g *Guard) shown(path string) string {
	if g.secretIn(path) != "" {
		return redact.Text(g.secrets.Hide(path))
	}
	return path
}

func reason(code job.ReasonCode, format string, findings []string) job.Reason {
	detail := ""
	if len(findings) > mostNamed {
		detail = strings.Join(findings, "\n")
	}
	return job.Reason{
		Code: code, Text: fmt.Sprintf(format, clip.List(findings, mostNamed)), Detail: detail, Repairable: true,
	}
}

func (g *Guard) protected(file job.FileChange) (string, error) {
	if file.Before.Mode == modeSubmodule || file.After.Mode == modeSubmodule {
		return "a submodule", nil
	}
	kind, _ := g.rules.protects(file.Path)
	return kind, nil
}

func (g *Guard) size(change job.Change) []job.Reason {
	lines := 0
	for _, file := range change.Files {
		lines += file.LinesAdded + file.LinesRemoved
	}
	var excess []string
	if limit := g.rules.MaxFiles; limit > 0 && len(change.Files) > limit {
		excess = append(excess, fmt.Sprintf("it touches %d files where the limit is %d", len(change.Files), limit))
	}
	if limit := g.rules.MaxLines; limit > 0 && lines > limit {
		excess = append(excess, fmt.Sprintf("it adds or removes %d lines where the limit is %d", lines, limit))
	}
	if len(excess) == 0 {
		return nil
	}
	return []job.Reason{reason(job.TooLarge, "The change is too large to review: %s.", excess)}
}

// Describe gives the rules in words for the fixer.
func (g *Guard) Describe() string {
	text := "A change is not pushed if it adds, edits or deletes CI configuration, git hooks or submodules, " +
		"dependency manifests or lock files, " +
		"lint, build or test-runner configuration (a Makefile and conftest.py too), AGENTS.md or skills, " +
		".env files or CODEOWNERS"
	if len(g.rules.Scripts) > 0 {
		text += " or " + strings.Join(g.rules.Scripts, " or ")
	}
	if len(g.rules.Unprotected) > 0 {
		text += " (though you may change " + strings.Join(g.rules.Unprotected, ", ") + ")"
	}
	if len(g.rules.Protected) > 0 {
		text += ", or anything that matches " + strings.Join(g.rules.Protected, ", ")
	}
	text += ". Nor is it pushed if it adds a link that leaves the repository or anything shaped like a real credential"
	if g.rules.MaxFiles > 0 {
		text += fmt.Sprintf(", or touches more than %d files", g.rules.MaxFiles)
	}
	if g.rules.MaxLines > 0 {
		text += fmt.Sprintf(", or adds and removes more than %d lines in all", g.rules.MaxLines)
	}
	return text + ". If the right fix needs any of that, change nothing and say what a person should do."
}
