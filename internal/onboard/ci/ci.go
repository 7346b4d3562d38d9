// Package ci reads the jobs that a merge request must pass from a repository's
// GitLab, GitHub or Gitea pipeline. It runs nothing, and knows no language.
package ci

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Root is how a script says "the repository's root", in place of the CI's own variable.
const Root = "$(git rev-parse --show-toplevel)"

// branch is the one that the merge request is taken to come from.
const branch = "autofix/fix"

// Job is one job of a merge request's pipeline, for one cell of its matrix.
type Job struct {
	File, Name string
	// Workflow is the name of the file's pipeline, if it has one.
	Workflow string
	// Skip says why no part of the job may be taken.
	Skip     string
	Steps    []Step
	Services []Service
	// Image is the container that the job runs in, or empty.
	Image string
}

// Step is a script, or a call of an action that is defined elsewhere.
type Step struct {
	Name, Script string
	// Dir is relative to the repository's root.
	Dir string
	// Env leaves out what holds a secret, or is known only in the pipeline. Withheld names that.
	Env      Variables
	Withheld []string
	// SameShell means that it goes on where the step before it ended, in its folder and with its exports.
	SameShell bool
	// Action has no version, as in "actions/setup-node".
	Action, ActionVersion string
	With                  Variables
}

// Service is a container that runs beside a job.
type Service struct {
	Image string
	// Hosts are the names by which the job reaches it, and Port is set if it is not the image's own.
	Hosts []string
	Port  string
	Env   Variables
}

// Files lists the repository's pipeline files.
func Files(repo fs.FS) []string {
	present := func(pattern string) []string {
		files, _ := fs.Glob(repo, pattern)
		return slices.DeleteFunc(files, func(file string) bool {
			_, err := fs.Stat(repo, file)
			return err != nil
		})
	}
	// A forge uses only the first of these folders that it finds.
	for _, folder := range []string{".forgejo", ".gitea", ".github"} {
		if workflows := present(folder + "/workflows/*.y*ml"); len(workflows) > 0 {
			return append(present(gitLabFile), workflows...)
		}
	}
	return present(gitLabFile)
}

// Read returns the jobs in the order written. A file that cannot be read comes back as a job to skip.
func Read(repo fs.FS) (jobs []Job) {
	for _, file := range Files(repo) {
		if file == gitLabFile {
			jobs = append(jobs, readGitLab(repo)...)
		} else {
			jobs = append(jobs, readWorkflow(repo, file)...)
		}
	}
	return jobs
}

func unreadable(file string, err error) []Job {
	return []Job{{File: file, Name: "all jobs", Skip: fmt.Sprintf("the file cannot be read (%v)", err)}}
}

// Why a whole job is skipped.
const (
	Releases  = "it releases or deploys"
	elsewhere = "it is defined outside the repository"
	notLinux  = "it runs on another system than Linux"
	mayFail   = "it is allowed to fail"
)

var (
	releaseWord = regexp.MustCompile(
		`(?i)(^|[^a-z])(release|deploy|deployment|publish|pages|prod|production|staging|push)($|[^a-z])`)
	// An environment is also a way to hand secrets to tests.
	forTests = regexp.MustCompile(`(?i)^(tests?|testing|ci)$`)
)

// ships goes by a job's names and by the environment that it asks for.
func ships(names string, node *yaml.Node) bool {
	environment := named(first(node, "environment"), "name")
	return releaseWord.MatchString(names) || has(node, "environment") && !forTests.MatchString(environment)
}
