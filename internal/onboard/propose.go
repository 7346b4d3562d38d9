package onboard

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/onboard/ci"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
	"autofixd/prompts"
)

// The room, in bytes, for one file and for all that the model is shown.
const (
	fileRoom  = 8 << 10
	filesRoom = 48 << 10
)

// Proposal is a model's next recipe.
type Proposal struct {
	Explanation string           `json:"explanation"`
	GiveUp      bool             `json:"give_up"`
	Setup       string           `json:"setup"`
	Build       string           `json:"build"`
	Lint        string           `json:"lint"`
	Test        string           `json:"test"`
	Env         ci.Variables     `json:"env"`
	AddServices []WantedService  `json:"add_services"`
	LeftOut     []detect.LeftOut `json:"left_out"`
}

// WantedService is a server that Go knows how to run.
type WantedService struct {
	Server   string `json:"server"`
	User     string `json:"user"`
	Database string `json:"database"`
}

func (p Proposal) applyTo(recipe Recipe) Recipe {
	propose := func(value *Value, text string) {
		// What a person gave with a flag stands.
		text = strings.TrimSpace(text)
		if text != value.Text && !strings.HasPrefix(value.From, "--") {
			*value = Value{text, "the model"}
		}
	}
	propose(&recipe.Setup, p.Setup)
	propose(&recipe.Build, p.Build)
	propose(&recipe.Lint, p.Lint)
	propose(&recipe.Test, p.Test)
	recipe.Env = ci.Variables{}.With(p.Env...)
	for _, wanted := range p.AddServices {
		service, debian, known := detect.Server(wanted.Server, wanted.User, wanted.Database)
		if !known {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(recipe.Services), func(old job.Service) bool {
			return old.Name == service.Name
		})
		recipe.Services = append(others, service)
		if !slices.Contains(recipe.Packages, debian) {
			recipe.Packages = append(slices.Clone(recipe.Packages), debian)
		}
	}
	return recipe
}

// Proposer asks a model for the next recipe.
type Proposer struct {
	Model interface {
		Ask(ctx context.Context, question llm.Question, answer any) error
	}
	Prompts  *prompts.Set
	Scrubber *redact.Scrubber
	Repo     fs.FS
	// Dir is the project's folder in Repo.
	Dir string
}

type shownFile struct{ Path, Text string }

// Propose shows the model the project's files, each attempt's faults and the last one's output.
func (p Proposer) Propose(ctx context.Context, attempts []Attempt) (proposal Proposal, _ error) {
	last := attempts[len(attempts)-1]
	question, err := llm.NewQuestion(p.Prompts, "init", struct {
		Dir     string
		Names   []string
		Files   []shownFile
		Earlier []Attempt
		Last    Attempt
	}{p.Dir, p.names(), p.files(last.Recipe), attempts[:len(attempts)-1], last})
	if err != nil {
		return proposal, err
	}
	question.Input = p.Scrubber.Hide(question.Input)
	return proposal, p.Model.Ask(ctx, question, &proposal)
}

// names lists the folders of the project's folder, and the files there that git tracks.
func (p Proposer) names() (names []string) {
	entries, _ := fs.ReadDir(p.Repo, p.Dir)
	for _, entry := range entries {
		if _, err := fs.Stat(p.Repo, path.Join(p.Dir, entry.Name())); err == nil && entry.Name() != ".git" {
			names = append(names, entry.Name())
		}
	}
	return names
}

// files are the pipeline's that have a job for a merge request, and the manifests.
func (p Proposer) files(recipe Recipe) (shown []shownFile) {
	var names []string
	for _, check := range recipe.checks {
		file, _, _ := strings.Cut(check.From, ",")
		names = append(names, file)
	}
	for _, pattern := range strings.Fields(`package.json pyproject.toml go.mod Cargo.toml Gemfile composer.json Makefile
		[Jj]ustfile .pre-commit-config.yaml .env.example .env.test config/database.yml tox.ini requirements*.txt`) {
		found, _ := fs.Glob(p.Repo, path.Join(p.Dir, pattern))
		names = append(names, found...)
	}
	for _, each := range ci.Read(p.Repo) {
		if each.Skip == "" {
			names = append(names, each.File)
		}
	}
	for _, pattern := range strings.Fields(`pom.xml build.gradle* *compose.y*ml pnpm-workspace.yaml */package.json`) {
		found, _ := fs.Glob(p.Repo, path.Join(p.Dir, pattern))
		names = append(names, found...)
	}
	room := filesRoom
	for i, name := range names {
		content, err := fs.ReadFile(p.Repo, name)
		text := clip.Middle(string(content), fileRoom)
		if err == nil && slices.Index(names, name) == i && len(text) <= room {
			shown, room = append(shown, shownFile{name, text}), room-len(text)
		}
	}
	return shown
}
