// Package config reads autofixd.yaml and the secrets beside it, and hands out
// settings with every default and override already applied.
package config

import (
	"time"

	"autofixd/internal/job"
	"autofixd/internal/schedule"
)

// Config is a checked configuration. All of its paths are absolute.
type Config struct {
	Path     string
	Schedule string
	// FollowUp is nil unless what is open is also looked after between runs.
	FollowUp     *schedule.Schedule
	ConfirmAfter time.Duration
	Location     *time.Location
	DataDir      string
	WorkDir      string
	// PromptsDir is empty unless the user overrides prompts.
	PromptsDir  string
	KeepRuns    time.Duration
	Concurrency int
	// Limits are those of the top level. Use a project's for all but
	// USDPerDay and RunTimeout.
	Limits   Limits
	Chat     Chat
	Web      Web
	Projects []Project
	// Unlisted has the settings of a checkout that is none of Projects. Only LoadForFix sets it.
	Unlisted Project

	variables variables
}

// Limits bound what a run may use. A dollar limit is zero where it is "none".
type Limits struct {
	FixesPerRun       int
	OpenMergeRequests int
	Turns             int
	Repairs           int
	ChangedFiles      int
	ChangedLines      int
	// CompactAt is in tokens.
	CompactAt      int
	FixTimeout     time.Duration
	CommandTimeout time.Duration
	CheckTimeout   time.Duration
	ModelTimeout   time.Duration
	RunTimeout     time.Duration
	USDPerFix      job.Money
	USDPerDay      job.Money
}

// Project is one Sentry project and the repository whose code it reports on.
type Project struct {
	Name   string
	Sentry Sentry
	// Repo is an HTTP or HTTPS URL with no trailing slash, or an absolute path.
	Repo  string
	Forge Forge
	// ForgeURL is empty unless the forge's address differs from Repo's host.
	ForgeURL string
	// ForgeDir holds the local forge's files.
	ForgeDir string
	// TokenEnv names the token for the forge and for git. It is empty for a
	// local forge that was given none.
	TokenEnv string
	// Reviewers are user names. Labels go on issues and merge requests.
	Reviewers, Labels []string
	// Base is empty for the remote's HEAD.
	Base string
	// Dir is relative to the repository's root, and empty for the root itself.
	Dir                      string
	Setup, Build, Lint, Test string
	// SetupEnv and SetupFiles say where setup's credentials come from: see Config.Credentials.
	SetupEnv, SetupFiles map[string]string
	PathMap              map[string]string
	TestFiles            []string
	JUnit                []string
	KnownFailures        []string
	// Env holds NAME=value entries in the order written.
	Env         []string
	Services    []job.Service
	Signals     []Signal
	Protected   []string
	Unprotected []string
	SkipCI      bool
	// AskFirst makes the fixer's commands that are off the allowlist wait for a person.
	AskFirst bool
	// Staging.Branch is empty where there is no staging.
	Staging     Staging
	ClientRoles []string
	Author      Author
	Agent       Agent
	Models      Models
	Limits      Limits
	Sandbox     Sandbox
}

// Commands returns the project's own commands.
func (p Project) Commands() job.Commands {
	return job.Commands{Dir: p.Dir, Setup: p.Setup, Build: p.Build, Lint: p.Lint, Test: p.Test}
}

// Sentry says where a project's errors are.
type Sentry struct {
	URL, Org, Project, Environment, Query, TokenEnv string
	// Note asks for a note with the merge request's link on each error.
	GlitchTip, Note bool
}

// Forge is where issues and merge requests go.
type Forge string

// The forges that are built.
const (
	ForgeGitLab Forge = "gitlab"
	ForgeGitHub Forge = "github"
	ForgeGitea  Forge = "gitea"
	ForgeLocal  Forge = "local"
)

// Signal is a command whose output tells triage about the deployment.
type Signal struct {
	Name, Command string
}

// Author is who commits a fix.
type Author struct {
	Name, Email string
}

// Models has one model for each role.
type Models struct {
	Fix, Review, Triage, Summary Model
}

// Model is a model and the way to reach it.
type Model struct {
	Name, URL string
	// Effort is empty where the model's own default applies.
	Effort string
	// KeyEnv is empty for a server that takes no key.
	KeyEnv string
	// Plain is for a server that knows only messages and functions.
	Plain bool
	// Prices is nil unless the user gave them.
	Prices *Prices
}

// Prices are in US dollars per million tokens.
type Prices struct {
	Input, CachedInput, Output float64
}

// Sandbox says how a project's commands are confined.
type Sandbox struct {
	Mode SandboxMode
	// Read lists more paths that commands may read.
	Read []string
}

// SandboxMode is whether commands are confined at all.
type SandboxMode string

// The sandbox modes.
const (
	SandboxAuto SandboxMode = "auto"
	SandboxNone SandboxMode = "none"
)

// Project finds a project by its name.
func (c *Config) Project(name string) (Project, error) {
	for _, project := range c.Projects {
		if project.Name == name {
			return project, nil
		}
	}
	return Project{}, job.NoSuchProject(name, Names(c.Projects))
}

// Names lists the names of projects.
func Names(projects []Project) []string {
	names := make([]string, len(projects))
	for i, project := range projects {
		names[i] = project.Name
	}
	return names
}
