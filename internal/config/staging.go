package config

import (
	"regexp"
	"strings"
)

// Staging is the branch that holds a project's Ready fixes, and where it is deployed.
type Staging struct {
	Branch string `key:"branch" as:"stagingBranch"`
	URL    string `key:"url" as:"address"`
}

func checkStaging(project *Project, at place) error {
	at = at.at("staging")
	switch staging := project.Staging; {
	case !at.given():
	case staging.Branch == "" || staging.URL == "":
		return at.fail("needs both branch and url",
			"Name the branch that is deployed to staging, and the address at which it is served.")
	case staging.Branch == project.Base:
		return at.at("branch").fail("is the base branch, which autofixd never pushes to",
			"Give staging a branch of its own.")
	case strings.HasPrefix(staging.Branch+"/", project.BranchPrefix):
		return at.at("branch").fail("lies among the fixes' own branches", "Choose a name outside branch_prefix.")
	}
	return nil
}

var (
	branchShape = regexp.MustCompile(`^\w[\w-]*(?:[./]\w[\w-]*)*$`)
	gitsOwnName = regexp.MustCompile(`^(?:refs|HEAD)(?:/|$)|\.lock(?:/|$)`)
)

func stagingBranch(text string) (string, *fault) {
	if !branchShape.MatchString(text) || gitsOwnName.MatchString(text) || strings.HasPrefix(text+"/", "autofix/") {
		return "", isNot(text, "a name that a staging branch can have",
			"Write a plain branch name outside autofix/, such as staging.")
	}
	return text, nil
}
