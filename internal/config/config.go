// Package config reads autofixd.yaml and the secrets beside it, and hands out
// settings with every default and override already applied.
package config

import (
	"time"

	"autofixd/internal/daemon/schedule"
	"autofixd/internal/job"
)

// Config is a checked configuration. All of its paths are absolute. A field with a key tag
// is a key of the file: see key for the tags.
type Config struct {
	Path     string
	Schedule string `key:"schedule" as:"cron" default:"0 0 * * *"`
	// FollowUp is nil unless what is open is also looked after between runs.
	FollowUp     *schedule.Schedule `key:"follow_up" as:"schedule"`
	ConfirmAfter time.Duration      `key:"confirm_after" as:"duration" default:"7d"`
	Location     *time.Location     `key:"timezone" as:"timezone" default:"UTC"`
	DataDir      string             `key:"data_dir" as:"path" default:"./data"`
	WorkDir      string             `key:"work_dir" as:"path" default:"./work"`
	// PromptsDir is empty unless the user overrides prompts.
	PromptsDir  string        `key:"prompts_dir" as:"optionalPath"`
	KeepRuns    time.Duration `key:"keep_runs" as:"duration" default:"90d"`
	Concurrency int           `key:"concurrency" as:"positive" default:"1"`
	// Models, Limits and Sandbox are those of the top level. Use a project's for all but
	// USDPerDay and RunTimeout.
	Models   Models    `key:"model"`
	Limits   Limits    `key:"limits"`
	Sandbox  Sandbox   `key:"sandbox"`
	Chat     Chat      `key:"chat"`
	Web      Web       `key:"web"`
	Projects []Project `key:"projects" as:"later"`
	// Unlisted has the settings of a checkout that is none of Projects. Only LoadForFix sets it.
	Unlisted Project

	variables variables
}

// Limits bound what a run may use. A dollar limit is zero where it is "none".
type Limits struct {
	FixesPerRun       int `key:"fixes_per_run" as:"positive" default:"3"`
	OpenMergeRequests int `key:"open_merge_requests" as:"positive" default:"5"`
	Turns             int `key:"turns" as:"positive" default:"40"`
	Repairs           int `key:"repairs" as:"count" default:"2"`
	ChangedFiles      int `key:"changed_files" as:"positive" default:"30"`
	ChangedLines      int `key:"changed_lines" as:"positive" default:"1500"`
	CacheGB           int `key:"cache_gb" as:"count" default:"5"`
	// CompactAt is in tokens.
	CompactAt      int           `key:"compact_at" as:"positive" default:"100000"`
	FixTimeout     time.Duration `key:"fix_timeout" as:"duration" default:"1h"`
	CommandTimeout time.Duration `key:"command_timeout" as:"duration" default:"10m"`
	CheckTimeout   time.Duration `key:"check_timeout" as:"duration" default:"30m"`
	ModelTimeout   time.Duration `key:"model_timeout" as:"duration" default:"10m"`
	RunTimeout     time.Duration `key:"run_timeout" as:"duration" default:"6h"`
	USDPerFix      job.Money     `key:"usd_per_fix" as:"dollars" default:"2"`
	USDPerDay      job.Money     `key:"usd_per_day" as:"dollars" default:"5"`
}

// Project is one Sentry project and the repository whose code it reports on.
type Project struct {
	Name   string `key:"name" as:"folderName"`
	Sentry Sentry `key:"sentry"`
	// Repo is an HTTP or HTTPS URL with no trailing slash, or an absolute path.
	Repo      string   `key:"repo" as:"filled"`
	Forge     Forge    `key:"forge" choices:"gitlab github gitea local"`
	Reviewers []string `key:"reviewers" as:"username"`
	// Labels go on issues and merge requests.
	Labels []string `key:"labels" as:"label"`
	// ForgeURL is empty unless the forge's address differs from Repo's host.
	ForgeURL string `key:"forge_url" as:"address"`
	// ForgeDir holds the local forge's files.
	ForgeDir string `key:"forge_dir" as:"optionalPath"`
	// TokenEnv names the token for the forge and for git. It is empty for a
	// local forge that was given none.
	TokenEnv string `key:"token_env" as:"variable"`
	// Base is empty for the remote's HEAD.
	Base string `key:"base"`
	// Dir is relative to the repository's root, and empty for the root itself.
	Dir   string `key:"dir" as:"innerPath"`
	Setup string `key:"setup"`
	// SetupEnv and SetupFiles say where setup's credentials come from: see Config.Credentials.
	SetupEnv      map[string]string `key:"setup_env" as:"setupEnv"`
	SetupFiles    map[string]string `key:"setup_files" as:"setupFiles"`
	Build         string            `key:"build"`
	Lint          string            `key:"lint"`
	Test          string            `key:"test"`
	PathMap       map[string]string `key:"path_map" as:"pathMap"`
	TestFiles     []string          `key:"test_files" as:"glob"`
	KnownFailures []string          `key:"known_failures"`
	JUnit         []string          `key:"junit" as:"glob"`
	// Env holds NAME=value entries in the order written.
	Env         []string      `key:"env" as:"env"`
	Services    []job.Service `key:"services"`
	Signals     []Signal      `key:"signals" as:"signals"`
	Protected   []string      `key:"protected" as:"glob"`
	Unprotected []string      `key:"unprotected" as:"glob"`
	SkipCI      bool          `key:"ci" choices:"run skip" default:"run"`
	// Staging.Branch is empty where there is no staging.
	Staging     Staging  `key:"staging"`
	ClientRoles []string `key:"client_roles" as:"snowflake"`
	// AskFirst makes the fixer's commands that are off the allowlist wait for a person.
	AskFirst bool `key:"approval" choices:"never unlisted" default:"never"`
	// ReviewOnlyReads leaves the reviewer without a copy and tools.
	ReviewOnlyReads bool            `key:"review" choices:"challenge read" default:"challenge"`
	Agent           Agent           `key:"inline"`
	Author          Author          `key:"author"`
	CommitStyle     job.CommitStyle `key:"commit_style" as:"commitStyle" default:"auto"`
	BranchPrefix    string          `key:"branch_prefix" as:"branchPrefix" default:"autofix/"`
	Trailers        []string        `key:"trailers" as:"trailers"`
	// Template asks for the repository's merge request template to be filled in.
	Template bool    `key:"template" as:"toggle" default:"false"`
	Issues   bool    `key:"issues" as:"toggle" default:"true"`
	Models   Models  `key:"model"`
	Limits   Limits  `key:"limits"`
	Sandbox  Sandbox `key:"sandbox"`
}

// Commands returns the project's own commands.
func (p Project) Commands() job.Commands {
	return job.Commands{Dir: p.Dir, Setup: p.Setup, Build: p.Build, Lint: p.Lint, Test: p.Test}
}

// Sentry says where a project's errors are.
type Sentry struct {
	URL         string  `key:"url" as:"address" default:"https://sentry.io"`
	Org         string  `key:"org" as:"slug"`
	Project     string  `key:"project" as:"slug"`
	Environment string  `key:"environment"`
	Query       string  `key:"query"`
	Kind        Tracker `key:"kind" choices:"sentry glitchtip bugsink" default:"sentry"`
	// Note asks for a note with the merge request's link on each error.
	Note         bool   `key:"note" as:"toggle" default:"false"`
	SkipAssigned bool   `key:"skip_assigned" as:"toggle" default:"false"`
	TokenEnv     string `key:"token_env" as:"variable" default:"SENTRY_AUTH_TOKEN"`
}

// Tracker is the kind of server that errors come from.
type Tracker string

// The trackers that are built.
const (
	TrackerSentry    Tracker = "sentry"
	TrackerGlitchTip Tracker = "glitchtip"
	TrackerBugsink   Tracker = "bugsink"
)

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

// Sandbox says how a project's commands are confined.
type Sandbox struct {
	Mode SandboxMode `key:"mode" choices:"auto none" default:"auto"`
	// Read lists more paths that commands may read.
	Read []string `key:"read" as:"path"`
}

// SandboxMode is whether commands are confined at all.
type SandboxMode string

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
