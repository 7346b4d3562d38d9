// Package container makes the files from which Compose builds and runs autofixd for a project.
package container

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"autofixd/internal/job"
	"autofixd/internal/onboard/detect"
)

//go:embed Dockerfile.tmpl
var dockerfileTemplate string

// Needs is what one project asks of the image.
type Needs struct {
	Toolchains []detect.Toolchain
	// Packages are Debian's, or those of whatever system the CI runs on.
	Packages []string
	Services []job.Service
	// Scripts is the text of the commands, and of the scripts behind them.
	Scripts string
}

type stage struct{ Name, Image string }

type image struct {
	Base          string
	Stages        []stage
	Copies, Steps []string
	// The build fails without one of Packages, and goes on without one of Wanted.
	Packages, Wanted []string
	notes            []string
}

// Dockerfile returns one for all the projects, and what its user should know.
func Dockerfile(projects []Needs) (text string, notes []string, _ error) {
	built := image{Packages: []string{"git", "ca-certificates"}}
	versions, tools := map[string]string{}, managers()
	tools = slices.DeleteFunc(tools, func(each manager) bool { return !slices.ContainsFunc(projects, each.isNeeded) })
	for _, tool := range tools {
		versions[tool.toolchain] = ""
	}
	for _, project := range projects {
		for _, each := range project.Toolchains {
			if !older(each.Version, versions[each.Name]) {
				versions[each.Name] = each.Version
			}
		}
		built.Packages = append(built.Packages, serverPackages(project.Services)...)
		built.Wanted = append(built.Wanted, project.Packages...)
	}
	for _, each := range toolchains() {
		if wanted, needed := versions[each.name]; needed {
			built.add(each, wanted)
		}
	}
	for _, tool := range tools {
		built.Steps = append(built.Steps, tool.steps...)
	}
	if built.Base == "" {
		built.Base = library + "buildpack-deps:bookworm"
	}
	if len(versions) == 0 {
		built.notes = append(built.notes,
			"The commands use no toolchain that init knows, so the image has only a C compiler and make. "+
				"Add yours to the Dockerfile.")
	}
	built.Packages = sortedSet(built.Packages)
	built.Wanted = slices.DeleteFunc(sortedSet(built.Wanted), func(name string) bool {
		return !packageName.MatchString(name) || slices.Contains(built.Packages, name)
	})
	text, err := render(dockerfileTemplate, built)
	return text, built.notes, err
}

var packageName = regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]+$`)

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (i *image) add(each toolchain, wanted string) {
	version, tooOld := each.version(wanted)
	if tooOld {
		i.notes = append(i.notes, fmt.Sprintf(
			"There is no image of %s %s on Debian 12, so the container has %[1]s %[3]s.",
			each.name, wanted, version))
	}
	withVersion := strings.NewReplacer("VERSION", version).Replace
	if from := library + withVersion(each.image); i.Base == "" && !each.foreign {
		i.Base = from
	} else {
		name := each.name + "-toolchain"
		i.Stages = append(i.Stages, stage{name, from})
		for folder := range strings.FieldsSeq(each.folders) {
			i.Copies = append(i.Copies, fmt.Sprintf("COPY --from=%s %s %[2]s", name, folder))
		}
		i.Packages = append(i.Packages, strings.Fields(each.libraries)...)
	}
	i.Packages = append(i.Packages, strings.Fields(each.packages)...)
	for _, step := range each.steps {
		i.Steps = append(i.Steps, withVersion(step))
	}
}

// isNeeded is false where the project installs it, since the image's would come first on PATH.
func (m manager) isNeeded(project Needs) bool {
	called := regexp.MustCompile(`(?m)(?:^|[\s(;&|@"'])(?:` + m.programs + `)(?:$|[\s);])`)
	installed := regexp.MustCompile(
		`\b(?:npm|pip[3x]?|tool) (?:i|install)\b[^\n;&|]*[ "'](?:` + m.programs + `)(?:$|[^\w-])`)
	return called.MatchString(project.Scripts) && !installed.MatchString(project.Scripts)
}

// serverPackages goes by what the services run, since a person may have written them.
func serverPackages(services []job.Service) (packages []string) {
	for _, service := range services {
		for program, name := range map[string]string{
			"postgres": "postgresql", "initdb": "postgresql", "mariadb": "mariadb-server", "mysqld": "mariadb-server",
			"redis-server": "redis-server", "memcached": "memcached",
		} {
			if strings.Contains(service.Run, program) {
				packages = append(packages, name)
			}
		}
	}
	return packages
}

func render[Data image | composeFile](source string, data Data) (string, error) {
	var text strings.Builder
	functions := template.FuncMap{"join": strings.Join, "text": composeText}
	err := template.Must(template.New("").Funcs(functions).Parse(source)).Execute(&text, data)
	return text.String(), err
}
