package config

import (
	"time"

	"autofixd/internal/job"
)

// These types mirror the file as it is written. Each starts out holding its
// defaults, and the decoder changes only what the file names.

type fileKeys struct {
	Schedule     string      `key:"schedule"`
	FollowUp     string      `key:"follow_up"`
	ConfirmAfter duration    `key:"confirm_after"`
	Timezone     timezone    `key:"timezone"`
	DataDir      filled      `key:"data_dir"`
	WorkDir      filled      `key:"work_dir"`
	PromptsDir   string      `key:"prompts_dir"`
	KeepRuns     duration    `key:"keep_runs"`
	Concurrency  positive    `key:"concurrency"`
	Model        modelsKeys  `key:"model"`
	Limits       limitsKeys  `key:"limits"`
	Sandbox      sandboxKeys `key:"sandbox"`
	Chat         chatKeys    `key:"chat"`
	Web          webKeys     `key:"web"`
	// Projects wait until the top level, which they override, is known.
	Projects []place `key:"projects"`
}

type modelsKeys struct {
	URL     address     `key:"url"`
	KeyEnv  keyVariable `key:"key_env"`
	Fix     modelKeys   `key:"fix"`
	Review  modelKeys   `key:"review"`
	Triage  modelKeys   `key:"triage"`
	Summary modelKeys   `key:"summary"`
}

type modelKeys struct {
	Name    filled      `key:"name"`
	URL     address     `key:"url"`
	Effort  *string     `key:"effort"`
	KeyEnv  keyVariable `key:"key_env"`
	Dialect string      `key:"dialect" choices:"xai plain"`
	Prices  *pricesKeys `key:"prices"`
}

type pricesKeys struct {
	Input       *price `key:"input"`
	CachedInput *price `key:"cached_input"`
	Output      *price `key:"output"`
}

type limitsKeys struct {
	FixesPerRun       positive `key:"fixes_per_run"`
	OpenMergeRequests positive `key:"open_merge_requests"`
	Turns             positive `key:"turns"`
	Repairs           count    `key:"repairs"`
	ChangedFiles      positive `key:"changed_files"`
	ChangedLines      positive `key:"changed_lines"`
	CompactAt         positive `key:"compact_at"`
	FixTimeout        duration `key:"fix_timeout"`
	CommandTimeout    duration `key:"command_timeout"`
	CheckTimeout      duration `key:"check_timeout"`
	ModelTimeout      duration `key:"model_timeout"`
	RunTimeout        duration `key:"run_timeout"`
	USDPerFix         dollars  `key:"usd_per_fix"`
	USDPerDay         dollars  `key:"usd_per_day"`
}

type sandboxKeys struct {
	Mode string   `key:"mode" choices:"auto none"`
	Read []filled `key:"read"`
}

type projectKeys struct {
	Name          folderName    `key:"name"`
	Sentry        sentryKeys    `key:"sentry"`
	Repo          filled        `key:"repo"`
	Forge         string        `key:"forge" choices:"gitlab github gitea local"`
	Reviewers     []username    `key:"reviewers"`
	Labels        []labelName   `key:"labels"`
	ForgeURL      address       `key:"forge_url"`
	ForgeDir      string        `key:"forge_dir"`
	TokenEnv      variable      `key:"token_env"`
	Base          string        `key:"base"`
	Dir           innerPath     `key:"dir"`
	Setup         string        `key:"setup"`
	SetupEnv      setupEnv      `key:"setup_env"`
	SetupFiles    pairs         `key:"setup_files"`
	Build         string        `key:"build"`
	Lint          string        `key:"lint"`
	Test          string        `key:"test"`
	PathMap       pairs         `key:"path_map"`
	TestFiles     []glob        `key:"test_files"`
	KnownFailures []string      `key:"known_failures"`
	JUnit         []glob        `key:"junit"`
	Env           pairs         `key:"env"`
	Services      []serviceKeys `key:"services"`
	Signals       pairs         `key:"signals"`
	Protected     []glob        `key:"protected"`
	Unprotected   []glob        `key:"unprotected"`
	CI            string        `key:"ci" choices:"run skip"`
	Staging       stagingKeys   `key:"staging"`
	ClientRoles   []snowflake   `key:"client_roles"`
	Approval      string        `key:"approval" choices:"never unlisted"`
	Agent         agent         `key:"agent"`
	AgentModel    modelKeys     `key:"agent_model"`
	AgentSignIn   string        `key:"agent_sign_in" choices:"auto login"`
	Author        authorKeys    `key:"author"`
	Model         modelsKeys    `key:"model"`
	Limits        limitsKeys    `key:"limits"`
	Sandbox       sandboxKeys   `key:"sandbox"`
}

type sentryKeys struct {
	URL         address  `key:"url"`
	Org         slug     `key:"org"`
	Project     slug     `key:"project"`
	Environment string   `key:"environment"`
	Query       string   `key:"query"`
	Kind        string   `key:"kind" choices:"sentry glitchtip"`
	Note        toggle   `key:"note"`
	TokenEnv    variable `key:"token_env"`
}

type serviceKeys struct {
	Name  folderName `key:"name"`
	Run   string     `key:"run"`
	Ready string     `key:"ready"`
}

type authorKeys struct {
	Name  signature `key:"name"`
	Email signature `key:"email"`
}

const (
	defaultEffort  = "medium"
	gitLabTokenEnv = "GITLAB_TOKEN"
)

func defaultFile() fileKeys {
	return fileKeys{
		Schedule:     "0 0 * * *",
		Timezone:     timezone{time.UTC},
		DataDir:      "./data",
		WorkDir:      "./work",
		ConfirmAfter: duration(7 * day),
		KeepRuns:     duration(90 * day),
		Concurrency:  1,
		Model: modelsKeys{
			URL:    "https://api.x.ai/v1",
			KeyEnv: "XAI_API_KEY",
			Fix:    modelKeys{Name: "grok-4.7"},
			Triage: modelKeys{Name: "grok-4.3"},
		},
		Limits: limitsKeys{
			FixesPerRun:       3,
			OpenMergeRequests: 5,
			Turns:             40,
			Repairs:           2,
			ChangedFiles:      30,
			ChangedLines:      1500,
			CompactAt:         100_000,
			FixTimeout:        duration(time.Hour),
			CommandTimeout:    duration(10 * time.Minute),
			CheckTimeout:      duration(30 * time.Minute),
			ModelTimeout:      duration(10 * time.Minute),
			RunTimeout:        duration(6 * time.Hour),
			USDPerFix:         dollars(job.Dollars(2)),
			USDPerDay:         dollars(job.Dollars(5)),
		},
		Sandbox: sandboxKeys{Mode: string(SandboxAuto)},
		Chat:    defaultChat(),
	}
}

func defaultProject(top fileKeys) projectKeys {
	return projectKeys{
		Sentry:   sentryKeys{Kind: "sentry", URL: "https://sentry.io", TokenEnv: "SENTRY_AUTH_TOKEN"},
		CI:       "run",
		Approval: "never",
		Agent:    builtinAgent,
		Author:   authorKeys{Name: "autofixd", Email: "autofixd@noreply.invalid"},
		Model:    top.Model,
		Limits:   top.Limits,
		Sandbox:  top.Sandbox,

		AgentSignIn: "auto",
	}
}

func (k limitsKeys) resolve() Limits {
	return Limits{
		FixesPerRun:       int(k.FixesPerRun),
		OpenMergeRequests: int(k.OpenMergeRequests),
		Turns:             int(k.Turns),
		Repairs:           int(k.Repairs),
		ChangedFiles:      int(k.ChangedFiles),
		ChangedLines:      int(k.ChangedLines),
		CompactAt:         int(k.CompactAt),
		FixTimeout:        time.Duration(k.FixTimeout),
		CommandTimeout:    time.Duration(k.CommandTimeout),
		CheckTimeout:      time.Duration(k.CheckTimeout),
		ModelTimeout:      time.Duration(k.ModelTimeout),
		RunTimeout:        time.Duration(k.RunTimeout),
		USDPerFix:         job.Money(k.USDPerFix),
		USDPerDay:         job.Money(k.USDPerDay),
	}
}
