package detect

import (
	"io/fs"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/onboard/ci"
)

// Fresh is all that a fresh clone, in which nothing is installed yet, needs to be checked.
type Fresh struct {
	Commands
	Setup, Build Command
	Env          ci.Variables
	Services     []job.Service
	// Toolchains and Packages, which are Debian's, must be installed where the commands run.
	Toolchains []Toolchain
	Packages   []string
	// Checks are the CI's that lint and test have, and LeftOut those that they lack.
	Checks  []Check
	LeftOut []LeftOut
}

// Check is one command by which the CI can refuse a merge request.
type Check struct {
	// Line is as the CI has it, without its folder and variables.
	Line string
	// From is the file and the job.
	From   string
	IsTest bool

	calls, dir string
}

// LeftOut is a job or a command of the CI that autofixd does not run.
type LeftOut struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

// InFreshClone takes the commands for dir from the CI, and what that lacks from the manifests.
func InFreshClone(repo fs.FS, dir string) Fresh {
	found := fromManifests(repo, dir)
	pipeline := readPipeline(repo, found.Dir, ci.Read(repo))
	if len(pipeline.taken) > 0 {
		found = pipeline.commands(found)
	}
	found.LeftOut = pipeline.leftOut
	if len(pipeline.services) > 0 {
		found.Env = pipeline.serviceEnv.With(found.Env...)
	}
	found.Packages = slices.Concat(pipeline.packages, folder{repo, found.Dir}.headers(found.Setup.Line))
	for _, server := range pipeline.services {
		found.Services = append(found.Services, server.Service)
		found.Packages = append(found.Packages, server.debian)
	}
	found.Packages = distinct(found.Packages)
	found.Toolchains = folder{repo, found.Dir}.toolchains(found, pipeline.toolchains)
	return found
}

// distinct keeps the first of equal items, in their order.
func distinct[T comparable](items []T) (kept []T) {
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (f Fresh) allLines() string {
	return f.Setup.Line + "\n" + f.Build.Line + "\n" + f.Lint.Line + "\n" + f.Test.Line
}
