package config

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/crypto/ssh"

	"autofixd/internal/job"
)

// Author is who commits a fix.
type Author struct {
	Name string `key:"name" as:"signature" default:"autofixd"`
	// Email is empty for that of the token's account.
	Email      string `key:"email" as:"signature"`
	SigningKey string `key:"signing_key" as:"keyFile"`
	SignOff    bool   `key:"sign_off" as:"toggle" default:"false"`
}

func commitStyle(text string) (job.CommitStyle, *fault) {
	named := job.CommitStyle(strings.ToLower(text))
	if named == job.StyleAuto || named == job.StyleConventional || named == job.StylePlain {
		return named, nil
	}
	rest := strings.ReplaceAll(strings.Replace(text, job.SubjectField, "", 1), job.IDField, "")
	if !strings.Contains(text, job.SubjectField) || strings.ContainsAny(rest, "{}\n") {
		return "", isNot(text, "a style of commit", `Write auto, conventional or plain, or a pattern in quotes `+
			`such as "fix: {subject} ({id})".`)
	}
	return job.CommitStyle(text), nil
}

// branchPrefix takes a bare word for a folder.
func branchPrefix(text string) (string, *fault) {
	text = strings.TrimSuffix(text, "*")
	if !strings.HasSuffix(text, "/") && !strings.HasSuffix(text, "-") && !strings.HasSuffix(text, "_") {
		text += "/"
	}
	if !branchShape.MatchString(text+"x") || gitsOwnName.MatchString(text) {
		return "", isNot(text, "the start of a branch's name", "Write one such as bugfix/ or fix-.")
	}
	return text, nil
}

var (
	trailerShape = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*: +\S[^\n\x00]*$`)
	ownTrailer   = regexp.MustCompile(`(?i)^(?:autofixd-|sentry-issue:)`)
)

// trailers reads lines, or pairs, or a list of pairs, which is what YAML makes of lines without quotes.
func trailers(at place) (lines []string, _ error) {
	for _, item := range at.items() {
		entries := []place{item}
		var err error
		if item.given() && item.node.Kind == yaml.MappingNode {
			entries, err = item.entries()
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			line, err := entry.text()
			if err != nil {
				return nil, err
			}
			if line = strings.TrimSpace(line); item.given() && item.node.Kind == yaml.MappingNode {
				line = entry.name + ": " + line
			}
			if !trailerShape.MatchString(line) || ownTrailer.MatchString(line) {
				return nil, entry.fail("is not a trailer that a commit can be given",
					"Write one line such as Assisted-by: autofixd. The names Autofixd-… and Sentry-Issue are taken.")
			}
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// keyFile does not quote its value, since the likely slip is to write the key itself.
func (c *Config) keyFile(text string) (string, *fault) {
	if strings.Contains(text, "\n") || strings.HasPrefix(text, "ssh-") && strings.Contains(text, " ") {
		return "", &fault{"is not the path of a file", "Put the private key into a file, and write that file's path."}
	}
	return c.optionalPath(text)
}

// SigningKey is nil for a project whose commits are not signed.
func (p Project) SigningKey() (ssh.Signer, error) {
	if p.Author.SigningKey == "" {
		return nil, nil
	}
	text, err := readText(p.Author.SigningKey)
	var key ssh.Signer
	if err == nil {
		key, err = ssh.ParsePrivateKey([]byte(text))
	}
	if err != nil {
		return nil, job.Misconfiguration(fmt.Sprintf("cannot sign with %s: %v", p.Author.SigningKey, err),
			"Set author.signing_key to a private SSH key with no passphrase, not to its .pub file. "+
				"`ssh-keygen -t ed25519 -N '' -f signing-key` makes one.")
	}
	return key, nil
}
