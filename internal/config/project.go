package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"autofixd/internal/job"
)

func (c *Config) readProject(at place, top fileKeys) (Project, error) {
	keys := defaultProject(top)
	if err := decodeInto(at, &keys); err != nil {
		return Project{}, err
	}
	if err := checkPresence(at); err != nil {
		return Project{}, err
	}
	project := Project{
		Name: string(keys.Name),
		Sentry: Sentry{
			URL: string(keys.Sentry.URL), Org: string(keys.Sentry.Org), Project: string(keys.Sentry.Project),
			Environment: keys.Sentry.Environment, Query: keys.Sentry.Query, TokenEnv: string(keys.Sentry.TokenEnv),
		},
		ForgeURL:      string(keys.ForgeURL),
		ForgeDir:      filepath.Join(c.DataDir, "forge", string(keys.Name)),
		Base:          keys.Base,
		Dir:           string(keys.Dir),
		Setup:         keys.Setup,
		Build:         keys.Build,
		Lint:          keys.Lint,
		Test:          keys.Test,
		TestFiles:     plain(keys.TestFiles),
		KnownFailures: keys.KnownFailures,
		JUnit:         plain(keys.JUnit),
		Protected:     plain(keys.Protected),
		Unprotected:   plain(keys.Unprotected),
		AskFirst:      keys.Approval == "unlisted",
		SkipCI:        keys.CI == "skip",
		Author:        Author{Name: string(keys.Author.Name), Email: string(keys.Author.Email)},
		Models:        keys.Model.resolve(),
		Limits:        keys.Limits.resolve(),
		Sandbox:       Sandbox{Mode: SandboxMode(keys.Sandbox.Mode)},
	}
	if keys.ForgeDir != "" {
		project.ForgeDir = c.absolute(keys.ForgeDir)
	}
	for _, path := range keys.Sandbox.Read {
		project.Sandbox.Read = append(project.Sandbox.Read, c.absolute(string(path)))
	}
	for _, set := range []func(*Project, place, projectKeys) error{c.setRepo, setSentry, c.setSetup, setPathMap, setEnv, setSignals, setServices, setAgent, setStaging, c.setClients} {
		if err := set(&project, at, keys); err != nil {
			return Project{}, err
		}
	}
	return project, nil
}

func checkPresence(at place) error {
	for _, required := range []place{at.at("name"), at.at("sentry", "org"), at.at("sentry", "project"), at.at("repo")} {
		if !required.given() {
			return required.fail("is missing from this project", "A project needs name, sentry.org, sentry.project and repo.")
		}
	}
	for _, shared := range []place{at.at("limits", "usd_per_day"), at.at("limits", "run_timeout")} {
		if shared.given() {
			return shared.fail("is for all projects together, so one project cannot set it", "Move it to limits at the top level.")
		}
	}
	return nil
}

func setPathMap(project *Project, _ place, keys projectKeys) error {
	for _, pair := range keys.PathMap {
		if fault := new(innerPath).set(pair.value); fault != nil {
			return pair.at.fail(fault.cause, fault.remedy)
		}
		if project.PathMap == nil {
			project.PathMap = map[string]string{}
		}
		project.PathMap[pair.at.name] = pair.value
	}
	return nil
}

var envName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func setEnv(project *Project, _ place, keys projectKeys) error {
	for _, pair := range keys.Env {
		if !envName.MatchString(pair.at.name) {
			return pair.at.fail("is not a name that a variable can have", "Use letters, digits and underscores, as in NODE_ENV: test.")
		}
		project.Env = append(project.Env, pair.at.name+"="+pair.value)
	}
	return nil
}

func setSignals(project *Project, _ place, keys projectKeys) error {
	for _, pair := range keys.Signals {
		if pair.value == "" {
			return pair.at.fail("has no command", "Give it one, or remove it.")
		}
		project.Signals = append(project.Signals, Signal{Name: pair.at.name, Command: pair.value})
	}
	return nil
}

func setServices(project *Project, at place, keys projectKeys) error {
	for i, written := range keys.Services {
		at := at.at("services").items()[i]
		service := job.Service{Name: string(written.Name), Run: written.Run, Ready: written.Ready}
		if service.Name == "" || service.Run == "" || service.Ready == "" {
			return at.fail("needs name, run and ready for each service",
				"Set run to a command that stays in the foreground, and ready to one that succeeds once the service answers.")
		}
		if slices.ContainsFunc(project.Services, func(earlier job.Service) bool { return earlier.Name == service.Name }) {
			return at.fail(fmt.Sprintf("names %q twice", service.Name), "Give each service its own name.")
		}
		project.Services = append(project.Services, service)
	}
	return nil
}

// setSentry follows setRepo, which settles the forge.
func setSentry(project *Project, at place, keys projectKeys) error {
	project.Sentry.GlitchTip, project.Sentry.Note = keys.Sentry.Kind == "glitchtip", bool(keys.Sentry.Note)
	if project.Sentry.GlitchTip && !at.at("sentry", "url").given() {
		return at.at("sentry", "kind").fail("is glitchtip, but sentry.url is missing", "Set sentry.url to the server's root, such as https://app.glitchtip.com.")
	}
	if project.Sentry.Note && project.Forge == ForgeLocal {
		return at.at("sentry", "note").fail("is true, but the local forge has no merge request to link to", "Remove it, or set repo to the project's HTTPS URL.")
	}
	return nil
}
