package onboard

import (
	"reflect"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/onboard/ci"
	"autofixd/internal/onboard/detect"
)

// Recipe is the part of a config that says how a project is checked.
type Recipe struct {
	Setup, Build, Lint, Test Value
	Env                      ci.Variables
	Services                 []job.Service
	// Toolchains and Packages, which are Debian's, must be installed where autofixd runs.
	Toolchains []detect.Toolchain
	Packages   []string
	LeftOut    []detect.LeftOut
	// Tried is nil unless the commands have been run.
	Tried *Trial

	// checks are those of the CI that could be taken.
	checks []detect.Check
}

// Trial is how a recipe fared in the sandbox.
type Trial struct {
	Passes bool `json:"passes"`
	// Faults has a line for each reason why it does not.
	Faults []string `json:"faults"`
}

// take settles what no flag has.
func (r *Recipe) take(found detect.Fresh) {
	r.Setup.settle(found.Setup.Line, found.Setup.From)
	r.Build.settle(found.Build.Line, found.Build.From)
	r.Lint.settle(found.Lint.Line, found.Lint.From)
	r.Test.settle(found.Test.Line, found.Test.From)
	r.Env, r.Services, r.Toolchains, r.Packages = found.Env, found.Services, found.Toolchains, found.Packages
	r.LeftOut, r.checks = found.LeftOut, found.Checks
}

// takeConfigured starts from a project of a config that exists.
func (r *Recipe) takeConfigured(project config.Project) {
	configured := func(text string) Value { return Value{text, "the config"} }
	r.Setup, r.Build = configured(project.Setup), configured(project.Build)
	r.Lint, r.Test = configured(project.Lint), configured(project.Test)
	r.Env, r.Services = nil, project.Services
	for _, entry := range project.Env {
		name, value, _ := strings.Cut(entry, "=")
		r.Env = append(r.Env, ci.Variable{Name: name, Value: value})
	}
}

// in returns project with this recipe in place of its own.
func (r Recipe) in(project config.Project) config.Project {
	project.Setup, project.Build, project.Lint, project.Test = r.Setup.Text, r.Build.Text, r.Lint.Text, r.Test.Text
	project.Env, project.Services = nil, r.Services
	for _, variable := range r.Env {
		project.Env = append(project.Env, variable.Name+"="+variable.Value)
	}
	return project
}

func (r Recipe) runsAs(other Recipe) bool {
	return reflect.DeepEqual(r.in(config.Project{}), other.in(config.Project{}))
}

// Needs says what must be installed, or is empty.
func (r Recipe) Needs() string {
	var needs []string
	for _, toolchain := range r.Toolchains {
		needs = append(needs, strings.TrimSpace(toolchain.Name+" "+toolchain.Version))
	}
	if len(r.Packages) > 0 {
		needs = append(needs, "Debian's "+strings.Join(r.Packages, " "))
	}
	return strings.Join(needs, ", ")
}
