// Package onboard writes a first config for a git checkout, from what the checkout
// and the Sentry token give away. It never changes a file that exists, except to
// add to the clone's own ignore rules.
package onboard

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/onboard/detect"
)

// Value is a setting, and where it was found.
type Value struct {
	Text string `json:"value"`
	From string `json:"from"`
}

// Plan is what a config will say. A value with a From is settled, even if it is empty.
type Plan struct {
	Name, Repo, Forge, Dir               Value
	SentryURL, Org, Project, Environment Value
	ModelURL                             Value
	GlitchTip, Bugsink                   bool
	Recipe
}

// Kind is the value of sentry.kind, and empty for Sentry itself.
func (p *Plan) Kind() string {
	switch {
	case p.Bugsink:
		return string(config.TrackerBugsink)
	case p.GlitchTip:
		return string(config.TrackerGlitchTip)
	}
	return ""
}

// Setting is one of a plan's values under the name of its flag.
type Setting struct {
	Flag, Help string
	Value      *Value
}

// Settings lists the plan's values.
func (p *Plan) Settings() []Setting {
	return []Setting{
		{"name", "the project's `NAME` in the config", &p.Name},
		{"repo", "the repository's `URL`", &p.Repo},
		{"forge", "the `KIND` of forge, where its host does not tell: gitlab, github, gitea or local", &p.Forge},
		{"sentry-url", "the `URL` of a self-hosted Sentry, GlitchTip or Bugsink", &p.SentryURL},
		{"sentry-org", "the Sentry organisation's `SLUG`", &p.Org},
		{"sentry-project", "the Sentry project's `SLUG`", &p.Project},
		{"sentry-environment", "read only errors of the environment of this `NAME`", &p.Environment},
		{"dir", "the project's `FOLDER` in the repository", &p.Dir},
		{"setup", "the `COMMAND` that installs dependencies", &p.Setup},
		{"build", "the `COMMAND` that makes generated code before the checks", &p.Build},
		{"lint", "the `COMMAND` that lints", &p.Lint},
		{"test", "the `COMMAND` that runs the tests", &p.Test},
		{"model-url", "the `URL` of the model API, if not xAI's", &p.ModelURL},
	}
}

// settle gives an unsettled value a text, if there is one.
func (v *Value) settle(text, from string) {
	if v.From == "" && text != "" {
		*v = Value{text, from}
	}
}

// Starter completes a plan and writes it.
type Starter struct {
	Checkout *checkout.Checkout
	// ConfigPath is absolute.
	ConfigPath string
	Environ    []string
	Getenv     func(name string) string
	// Ask puts a question to the person. It is nil where there is none.
	Ask func(question string) (string, error)
}

// Complete settles what the plan lacks, and fails if something needed is left.
func (s Starter) Complete(ctx context.Context, plan *Plan) error {
	files, err := s.Checkout.Tracked(ctx)
	if err != nil {
		return err
	}
	start := path.Clean(cmp.Or(plan.Dir.Text, filepath.ToSlash(s.Checkout.Dir)))
	if info, err := fs.Stat(files, start); err != nil || !info.IsDir() {
		return &job.Problem{Kind: job.Misconfigured, Cause: fmt.Sprintf("the repository has no folder %q", start),
			Remedy: "Give --dir a path from the repository's root, such as services/api."}
	}
	found := detect.InFreshClone(files, start)
	if plan.Dir.From != "" && found.Dir != start {
		found = detect.Fresh{Commands: detect.Commands{Dir: start}} // they would not run in that folder
	}
	if found.Dir != "." {
		plan.Dir.settle(found.Dir, "the current folder")
	}
	plan.take(found)

	noRepo := s.findRepo(ctx, plan)
	s.findSentry(plan)
	// Before any request, since another server's token must not go to sentry.io.
	if kind := plan.Kind(); kind != "" && plan.SentryURL.Text == "" {
		return &job.Problem{Kind: job.Misconfigured, Cause: "--" + kind + " is given, but no file names the server",
			Remedy: "Add --sentry-url with its root, such as https://" + kind + ".example.com."}
	}
	questions := []question{{"--repo", "The repository's HTTPS URL", noRepo, &plan.Repo}}
	if !plan.Bugsink {
		questions = append(questions, question{"--sentry-org", "Your Sentry organisation", s.findOrg(ctx, plan), &plan.Org})
	}
	var missing []string
	for _, question := range questions {
		if !s.answered(question) {
			missing = append(missing, question.lack())
		}
	}
	plan.Repo.Text, _ = webRemote(plan.Repo.Text)
	project := (question{"--sentry-project", "Your Sentry project", s.findProject(ctx, plan), &plan.Project})
	if !s.answered(project) {
		missing = append(missing, project.lack())
	}
	if len(missing) > 0 {
		if plan.SentryURL.Text == "" {
			missing = append(missing, "For a tracker that you host, add --sentry-url, and --glitchtip or --bugsink if it is one.")
		}
		return &job.Problem{Kind: job.Misconfigured,
			Cause:  "init cannot find all that a config needs, and wrote nothing",
			Remedy: "Run it again with:\n" + strings.Join(missing, "\n")}
	}
	if plan.Test.From == "" {
		s.answered(question{text: "The command that runs the tests", hint: "Enter for none", value: &plan.Test})
	}
	s.findForge(plan)
	plan.Name.settle(cmp.Or(strings.Trim(unfitForName.ReplaceAllString(plan.folderName(), "-"), "-._"), "project"),
		"the repository")
	return context.Cause(ctx)
}

var unfitForName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

func (p *Plan) folderName() string {
	if dir := path.Clean(p.Dir.Text); dir != "." {
		return path.Base(dir)
	}
	return strings.TrimSuffix(path.Base(strings.TrimSuffix(p.Repo.Text, "/.git")), ".git")
}

type question struct {
	// hint says why the value was not found, or what to choose from.
	flag, text, hint string
	value            *Value
}

func (q question) String() string {
	if q.hint == "" {
		return q.text
	}
	return fmt.Sprintf("%s (%s)", q.text, q.hint)
}

func (q question) lack() string { return fmt.Sprintf("  %-17s %s", q.flag, q) }

// answered asks for an empty value, and reports whether it has a text now.
func (s Starter) answered(q question) bool {
	if q.value.Text == "" && s.Ask != nil {
		if answer, err := s.Ask(q.String() + ": "); err == nil {
			*q.value = Value{strings.TrimSpace(answer), "your answer"}
		}
	}
	return q.value.Text != ""
}
