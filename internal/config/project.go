package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"autofixd/internal/job"
)

func (c *Config) readProject(at place) (Project, error) {
	var project Project
	block := reflect.ValueOf(&project).Elem()
	if err := c.setDefaults(block); err != nil {
		return Project{}, err
	}
	project.Models, project.Limits, project.Sandbox = c.Models, c.Limits, c.Sandbox
	if err := c.decodeKeys(at, block); err != nil {
		return Project{}, err
	}
	// What follows from several keys, or must hold between them.
	for _, settle := range []func(*Project, place) error{
		checkPresence, c.setRepo, checkSentry, checkSetup, checkServices, checkStaging, c.checkClients, c.setModels,
	} {
		if err := settle(&project, at); err != nil {
			return Project{}, err
		}
	}
	return project, nil
}

func checkPresence(project *Project, at place) error {
	keys := []place{at.at("name"), at.at("sentry", "org"), at.at("sentry", "project"), at.at("repo")}
	if project.Sentry.Kind == TrackerBugsink {
		keys = slices.Delete(keys, 1, 2) // it has no organisations
	}
	for _, required := range keys {
		if !required.given() {
			return required.fail("is missing from this project",
				"A project needs name, sentry.org, sentry.project and repo.")
		}
	}
	for _, shared := range []place{at.at("limits", "usd_per_day"), at.at("limits", "run_timeout")} {
		if shared.given() {
			return shared.fail("is for all projects together, so one project cannot set it",
				"Move it to limits at the top level.")
		}
	}
	return nil
}

func pathMap(pairs []pair) (map[string]string, error) {
	paths := map[string]string{}
	for _, pair := range pairs {
		if _, fault := innerPath(pair.value); fault != nil {
			return nil, pair.at.fail(fault.cause, fault.remedy)
		}
		paths[pair.at.name] = pair.value
	}
	return paths, nil
}

var envName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func env(pairs []pair) ([]string, error) {
	var entries []string
	for _, pair := range pairs {
		if !envName.MatchString(pair.at.name) {
			return nil, pair.at.fail("is not a name that a variable can have",
				"Use letters, digits and underscores, as in NODE_ENV: test.")
		}
		entries = append(entries, pair.at.name+"="+pair.value)
	}
	return entries, nil
}

func signals(pairs []pair) ([]Signal, error) {
	var all []Signal
	for _, pair := range pairs {
		if pair.value == "" {
			return nil, pair.at.fail("has no command", "Give it one, or remove it.")
		}
		all = append(all, Signal{Name: pair.at.name, Command: pair.value})
	}
	return all, nil
}

func checkServices(project *Project, at place) error {
	for i, service := range project.Services {
		at := at.at("services").items()[i]
		if service.Name == "" || service.Run == "" || service.Ready == "" {
			return at.fail("needs name, run and ready for each service", "Set run to a command that stays in the "+
				"foreground, and ready to one that succeeds once the service answers.")
		}
		sameName := func(earlier job.Service) bool { return earlier.Name == service.Name }
		if slices.ContainsFunc(project.Services[:i], sameName) {
			return at.fail(fmt.Sprintf("names %q twice", service.Name), "Give each service its own name.")
		}
	}
	return nil
}

// checkSentry follows setRepo, which settles the forge.
func checkSentry(project *Project, at place) error {
	if kind := project.Sentry.Kind; kind != TrackerSentry && !at.at("sentry", "url").given() {
		return at.at("sentry", "kind").fail(fmt.Sprintf("is %s, but sentry.url is missing", kind),
			fmt.Sprintf("Set sentry.url to the server's root, such as https://%s.example.com.", kind))
	}
	if project.Sentry.Note && project.Forge == ForgeLocal {
		return at.at("sentry", "note").fail("is true, but the local forge has no merge request to link to",
			"Remove it, or set repo to the project's HTTPS URL.")
	}
	return nil
}
