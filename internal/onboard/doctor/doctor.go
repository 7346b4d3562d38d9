// Package doctor tries what a night needs and says how each part fares. It writes
// to no service and calls no model.
package doctor

import (
	"context"

	"autofixd/internal/config"
	"autofixd/internal/system/remote"
	"autofixd/internal/wiring"
)

type doctor struct{ wiring wiring.Wiring }

// Examine tries what all projects share, then each of projects. nextProject is told as each begins.
func Examine(
	ctx context.Context, from wiring.Wiring, projects []config.Project, add func(Line), nextProject func(name string),
) {
	// A person is waiting, and can try again.
	from.Retry = remote.Policy{}
	d := doctor{from}
	confined := d.examineShared(ctx, Sheet{Add: add}, projects)
	for _, project := range projects {
		nextProject(project.Name)
		d.examineProject(ctx, Sheet{Project: project.Name, Add: add}, project, confined[project.Sandbox.Mode])
	}
}
